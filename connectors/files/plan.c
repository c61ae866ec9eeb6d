#include "connectors/files/plan.h"

#include "base/text.h"
#include "base/type.h"

enum {
    FEW_STRAYS = 10,        /* or one in this many */
    MAX_MARKER_NOTICES = 5, /* a wide file may have NA in every column */
};

/* The spelling that most of a column's values fit. */
typedef struct {
    int spelling;
    int64_t n_fitting, n_values;     /* markers are neither */
    uint32_t any_traits, all_traits; /* of the values that fit */
    bool has_rival; /* as many fit another spelling, which reads some of them differently */
} Verdict;

/* What some files suggest about their decimal mark. */
typedef struct {
    bool has_other_delimiter, has_semicolons;  /* than commas */
    bool has_decimal_point, has_decimal_comma; /* beyond doubt, in some column */
    bool has_dotted_dates;
} Clues;

typedef struct {
    const RouxSurvey *survey;
    const RouxSpellings *spellings;
    Clues clues;                /* of all the files */
    const Clues *clues_by_kind; /* of file; NULL unless there are several */
    GPtrArray *notices;
    int n_columns_with_markers;
} Planner;

static bool is_marker(const RouxCellGroup *group)
{
    return !group->fit.spellings && (group->fit.traits & ROUX_TRAIT_MARKER);
}

static bool fits(const RouxCellGroup *group, int spelling)
{
    return group->fit.spellings >> spelling & 1;
}

static int64_t count_fitting(const RouxFileColumn *column, int spelling)
{
    int64_t count = 0;
    for (size_t i = 0; i < column->n_groups; i++)
        count += fits(&column->groups[i], spelling) ? column->groups[i].count : 0;
    return count;
}

static const RouxCellGroup *first_with(const RouxFileColumn *column, uint32_t traits)
{
    for (size_t i = 0; i < column->n_groups; i++) {
        if (column->groups[i].fit.traits & traits)
            return &column->groups[i];
    }
    return NULL;
}

static const RouxCellGroup *first_stray(const RouxFileColumn *column, int spelling)
{
    const RouxCellGroup *group = column->groups;
    while (fits(group, spelling) || is_marker(group))
        group++;
    return group;
}

static bool are_rivals(const RouxSpelling *a, const RouxSpelling *b)
{
    if (a == b || a->family != b->family || a->is_chosen)
        return false;
    return a->family == ROUX_FAMILY_DATE || a->number_format.decimal != b->number_format.decimal;
}

static Verdict judge(const RouxSpellings *spellings, const RouxFileColumn *column)
{
    Verdict verdict = {.n_fitting = -1, .all_traits = UINT32_MAX};
    int64_t counts[ROUX_MAX_SPELLINGS] = {0};
    RouxFamily family = roux_family_of(column->declared.kind);
    for (int i = 0; i < spellings->n; i++) {
        if (column->is_declared && spellings->list[i].family != family)
            continue;
        counts[i] = count_fitting(column, i);
        if (counts[i] > verdict.n_fitting) {
            verdict.spelling = i;
            verdict.n_fitting = counts[i];
        }
    }
    for (size_t i = 0; i < column->n_groups; i++) {
        const RouxCellGroup *group = &column->groups[i];
        verdict.n_values += is_marker(group) ? 0 : group->count;
        if (fits(group, verdict.spelling)) {
            verdict.any_traits |= group->fit.traits;
            verdict.all_traits &= group->fit.traits;
        }
    }
    for (int i = 0; i < spellings->n && (verdict.any_traits & ROUX_TRAIT_DISPUTED); i++) {
        verdict.has_rival |= counts[i] == verdict.n_fitting &&
                             are_rivals(&spellings->list[verdict.spelling], &spellings->list[i]);
    }
    return verdict;
}

/* As if the files of one kind were all. */
static Verdict judge_apart(const RouxSpellings *spellings, const RouxFileColumn *column,
                           size_t file_kind)
{
    g_autofree RouxCellGroup *groups = g_new(RouxCellGroup, column->n_groups);
    RouxFileColumn part = *column;
    part.groups = groups;
    part.n_groups = 0;
    for (size_t i = 0; i < column->n_groups; i++) {
        if (column->groups[i].file_kind == file_kind || !column->groups[i].fit.spellings)
            groups[part.n_groups++] = column->groups[i];
    }
    return judge(spellings, &part);
}

static bool has_fraction(const RouxSpelling *spelling, const Verdict *verdict)
{
    return verdict->any_traits &
           (spelling->number_format.decimal == '.' ? ROUX_TRAIT_POINT_FRACTION
                                                   : ROUX_TRAIT_COMMA_FRACTION);
}

static void note_delimiter(Clues *clues, char delimiter)
{
    clues->has_other_delimiter |= delimiter != ',';
    clues->has_semicolons |= delimiter == ';';
}

static void note_decimal_mark(Clues *clues, const RouxSpellings *spellings, const Verdict *verdict)
{
    const RouxSpelling *spelling = &spellings->list[verdict->spelling];
    if (spelling->family == ROUX_FAMILY_DATE && verdict->n_fitting > 0)
        clues->has_dotted_dates |= g_str_has_prefix(spelling->date_format, "%d.");
    if (spelling->family != ROUX_FAMILY_NUMBER || verdict->has_rival ||
        verdict->n_fitting < verdict->n_values || !has_fraction(spelling, verdict))
        return;
    clues->has_decimal_point |= spelling->number_format.decimal == '.';
    clues->has_decimal_comma |= spelling->number_format.decimal == ',';
}

static Clues *find_clues_by_kind(const RouxSurvey *survey, const RouxSpellings *spellings)
{
    if (survey->n_file_kinds < 2)
        return NULL;
    Clues *clues = g_new0(Clues, survey->n_file_kinds);
    for (size_t kind = 0; kind < survey->n_file_kinds; kind++) {
        note_delimiter(&clues[kind], survey->file_kinds[kind].delimiter);
        for (size_t i = 0; i < survey->n_columns; i++) {
            Verdict verdict = judge_apart(spellings, &survey->columns[i], kind);
            note_decimal_mark(&clues[kind], spellings, &verdict);
        }
    }
    return clues;
}

/* Of two readings of a number, the verdict is the one with a decimal point. That is right in a
 * comma-separated file. Elsewhere 1,234 may be either, and 1.234 is in doubt only where the file
 * gives cause: by semicolons, by dates like 31.01.2024, or by a decimal comma in another column. */
static bool is_in_doubt(const Planner *planner, const Clues *clues, const Verdict *verdict)
{
    if (!verdict->has_rival)
        return false;
    if (planner->spellings->list[verdict->spelling].family == ROUX_FAMILY_DATE)
        return true;
    if (!clues->has_other_delimiter || planner->survey->is_as_written)
        return false;
    return (verdict->any_traits & ROUX_TRAIT_COMMA_FRACTION) || clues->has_decimal_comma ||
           ((clues->has_semicolons || clues->has_dotted_dates) && !clues->has_decimal_point);
}

/* A value whose reading only files with another delimiter would settle, or would change. */
static const RouxCellGroup *first_swayed(const Planner *planner, const RouxFileColumn *column,
                                         const Verdict *verdict)
{
    const RouxSpelling *list = planner->spellings->list;
    for (size_t i = 0; planner->clues_by_kind && i < column->n_groups; i++) {
        const RouxCellGroup *group = &column->groups[i];
        if (!(group->fit.traits & ROUX_TRAIT_DISPUTED) || !fits(group, verdict->spelling) ||
            list[verdict->spelling].is_chosen)
            continue;
        Verdict apart = judge_apart(planner->spellings, column, group->file_kind);
        if (is_in_doubt(planner, &planner->clues_by_kind[group->file_kind], &apart) ||
            are_rivals(&list[verdict->spelling], &list[apart.spelling]))
            return group;
    }
    return NULL;
}

static const char *settling_option(RouxFamily family)
{
    return family == ROUX_FAMILY_DATE ? "set date_format, such as \"%d/%m/%Y\" or \"%m/%d/%Y\""
                                      : "set decimal to \".\" or \",\"";
}

/* A value that keeps the column from being read, with what to say of it; NULL if there is none. */
static const RouxCellGroup *find_doubt(const Planner *planner, const RouxFileColumn *column,
                                       const Verdict *verdict, char **fact, char **advice)
{
    const char *option = settling_option(planner->spellings->list[verdict->spelling].family);
    const RouxCellGroup *swayed = first_swayed(planner, column, verdict);
    if (swayed) {
        const RouxFileKind *other = &planner->survey->file_kinds[swayed->file_kind == 0 ? 1 : 0];
        *fact = g_strdup_printf("can be read in two ways, and %s has another delimiter",
                                other->first_file);
        *advice = g_strdup_printf("read the files apart, or %s", option);
        return swayed;
    }
    if (!is_in_doubt(planner, &planner->clues, verdict))
        return NULL;
    *fact = g_strdup("can be read in two ways");
    *advice = g_strdup(option);
    return first_with(column, ROUX_TRAIT_DISPUTED);
}

/* Says why the column is text. Returns false. */
static bool explain(Planner *planner, const RouxFileColumn *column, const RouxCellGroup *example,
                    const char *fact, const char *advice)
{
    g_autofree char *value = roux_excerpt(example->text, example->length);
    g_ptr_array_add(planner->notices,
                    g_strdup_printf("%s, line %ld: column \"%s\" is text because \"%s\" %s; %s",
                                    example->file, example->line, column->name, value, fact,
                                    advice));
    return false;
}

static bool explain_stray(Planner *planner, const RouxFileColumn *column, const Verdict *verdict)
{
    const RouxCellGroup *stray = first_stray(column, verdict->spelling);
    RouxFamily family = planner->spellings->list[verdict->spelling].family;
    int64_t n_strays = verdict->n_values - verdict->n_fitting;
    bool is_respelt = stray->fit.spellings & planner->spellings->of_family[family];
    bool are_few = n_strays * FEW_STRAYS <= verdict->n_fitting ||
                   n_strays <= MIN(verdict->n_fitting, FEW_STRAYS) ||
                   (stray->is_uniform && stray->count == n_strays);
    if (!(are_few || is_respelt) || family == ROUX_FAMILY_BOOLEAN)
        return false;
    if (is_respelt) {
        return explain(planner, column, stray, "is not spelt like the other values",
                       family == ROUX_FAMILY_DATE
                           ? "mend it, or set date_format, types and max_rejects"
                           : "mend it, or set decimal, types and max_rejects");
    }
    return explain(planner, column, stray,
                   family == ROUX_FAMILY_DATE ? "is not a date" : "is not a number",
                   "if it stands for no value, list it in null_values, or else set types and "
                   "max_rejects to leave its row out");
}

/* For a column whose values that do not fit mostly miss in the same way. Returns whether it
 * is one. */
static bool explain_near_miss(Planner *planner, const RouxFileColumn *column, int64_t n_unfit)
{
    static const struct {
        uint32_t trait;
        const char *fact, *advice;
    } misses[] = {
        {ROUX_TRAIT_SHORT_YEAR, "has no century",
         "if it is a date, set date_format, such as \"%d/%m/%y\" or \"%d-%b-%y\""},
        {ROUX_TRAIT_UNIT, "has a unit", "to compute with it, take the unit off in a recipe"},
        {ROUX_TRAIT_ODD_SIGN, "has brackets or a minus after it",
         "if it is a negative number, rewrite it in a recipe"},
        {ROUX_TRAIT_STRING, "is in quotes", "if it is a number, give the column its type in types"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(misses); i++) {
        const RouxCellGroup *example = first_with(column, misses[i].trait);
        if (example && !example->fit.spellings && example->count * 2 > n_unfit) {
            explain(planner, column, example, misses[i].fact, misses[i].advice);
            return true;
        }
    }
    return false;
}

/* These three return false if the column is text. */
static bool infer_number(Planner *planner, const RouxFileColumn *column, const Verdict *verdict,
                         RouxKind *kind)
{
    bool is_double = has_fraction(&planner->spellings->list[verdict->spelling], verdict);
    uint32_t spoilers = ROUX_TRAIT_HUGE | (is_double ? ROUX_TRAIT_INEXACT : 0);
    *kind = is_double ? ROUX_DOUBLE : ROUX_INTEGER;
    return !(verdict->any_traits & spoilers) ||
           explain(planner, column, first_with(column, spoilers),
                   is_double ? "would change as a double" : "does not fit an integer",
                   "to compute with it, give it a decimal or double type in types");
}

static bool infer_date(Planner *planner, const RouxFileColumn *column, const Verdict *verdict,
                       RouxKind *kind)
{
    uint32_t traits = verdict->any_traits;
    *kind = traits & ROUX_TRAIT_TIME ? ROUX_TIMESTAMP : ROUX_DATE;
    if (!(traits & ROUX_TRAIT_ZONE))
        return true;
    *kind = ROUX_TIMESTAMPTZ;
    return !(traits & ROUX_TRAIT_NO_ZONE) ||
           explain(planner, column, first_with(column, ROUX_TRAIT_NO_ZONE),
                   "has no time zone, and other values have one",
                   "to take it as UTC, give the column the type timestamptz in types");
}

static bool infer(Planner *planner, const RouxFileColumn *column, const Verdict *verdict,
                  RouxKind *kind)
{
    const RouxSpelling *spelling = &planner->spellings->list[verdict->spelling];
    bool is_code = (verdict->any_traits & ROUX_TRAIT_CODE) ||
                   ((verdict->all_traits & ROUX_TRAIT_ADDRESS) && !spelling->is_chosen);
    int64_t n_unfit = verdict->n_values - verdict->n_fitting;
    if (verdict->n_fitting == 0) {
        explain_near_miss(planner, column, n_unfit);
        return false;
    }
    if (column->is_settled || (spelling->family == ROUX_FAMILY_NUMBER && is_code))
        return false;
    if (n_unfit > 0)
        return !explain_near_miss(planner, column, n_unfit) &&
               explain_stray(planner, column, verdict);
    g_autofree char *fact = NULL, *advice = NULL;
    const RouxCellGroup *doubtful = find_doubt(planner, column, verdict, &fact, &advice);
    if (doubtful)
        return explain(planner, column, doubtful, fact, advice);
    if (spelling->family == ROUX_FAMILY_NUMBER)
        return infer_number(planner, column, verdict, kind);
    if (spelling->family == ROUX_FAMILY_DATE)
        return infer_date(planner, column, verdict, kind);
    *kind = ROUX_BOOLEAN;
    return !first_with(column, ROUX_TRAIT_MARKER);
}

static bool check_declared(const Planner *planner, const RouxFileColumn *column,
                           const Verdict *verdict, RouxError **err)
{
    g_autofree char *fact = NULL, *advice = NULL;
    const RouxCellGroup *example = find_doubt(planner, column, verdict, &fact, &advice);
    if (!example)
        return true;
    g_autofree char *value = roux_excerpt(example->text, example->length);
    roux_error_set(err, ROUX_ERROR_DATA, "\"%s\" in column \"%s\" %s", value, column->name, fact);
    roux_error_hint(err, "To choose, %s.", advice);
    return roux_error_at(err, example->file, example->line);
}

/* Says how a value of a column that is not text was read. */
static void remark(Planner *planner, const RouxFileColumn *column, const RouxCellGroup *example,
                   const char *fact, const char *advice)
{
    g_autofree char *value = roux_excerpt(example->text, example->length);
    g_ptr_array_add(planner->notices,
                    g_strdup_printf("%s, line %ld: \"%s\" in column \"%s\" %s; %s", example->file,
                                    example->line, value, column->name, fact, advice));
}

static void explain_markers(Planner *planner, const RouxFileColumn *column, RouxKind kind)
{
    const RouxCellGroup *marker = first_with(column, ROUX_TRAIT_MARKER);
    bool may_be_nan = column->is_declared && kind == ROUX_DOUBLE && marker &&
                      marker->length == strlen("NaN") &&
                      memcmp(marker->text, "NaN", marker->length) == 0;
    if (!marker || kind == ROUX_TEXT || may_be_nan ||
        ++planner->n_columns_with_markers > MAX_MARKER_NOTICES)
        return;
    remark(planner, column, marker, "is read as NULL", "list it in null_values to say so");
}

/* The rule for comma-separated files stands, but here it may well be wrong. */
static void explain_mixed_marks(Planner *planner, const RouxFileColumn *column,
                                const Verdict *verdict, RouxKind kind)
{
    if (!verdict->has_rival || !planner->clues.has_decimal_comma ||
        roux_family_of(kind) != ROUX_FAMILY_NUMBER)
        return;
    remark(planner, column, first_with(column, ROUX_TRAIT_DISPUTED),
           "can be read in two ways, and the point is taken as its decimal mark although another "
           "column's is the comma",
           settling_option(ROUX_FAMILY_NUMBER));
}

static void explain_bare_power(Planner *planner, const RouxFileColumn *column, RouxKind kind)
{
    const RouxCellGroup *example = first_with(column, ROUX_TRAIT_BARE_POWER);
    if (example && !column->is_declared && kind == ROUX_DOUBLE)
        remark(planner, column, example, "is read as a number",
               "if it is a code, give the column the type text in types");
}

static bool plan_column(Planner *planner, const RouxFileColumn *column, const Verdict *verdict,
                        RouxReading *reading, RouxError **err)
{
    if (column->notice)
        g_ptr_array_add(planner->notices, g_strdup(column->notice));
    if (column->n_files > 0 && column->n_files < planner->survey->n_files) {
        g_ptr_array_add(
            planner->notices,
            g_strdup_printf(
                "column \"%s\" is in only %zu of the %zu files, so it is NULL for the others",
                column->name, column->n_files, planner->survey->n_files));
    }
    *reading = (RouxReading){column->declared, verdict->spelling, column->is_declared};
    RouxKind kind = ROUX_TEXT;
    if (!column->is_declared) {
        bool is_typed = infer(planner, column, verdict, &kind);
        *reading = is_typed ? (RouxReading){roux_type(kind), verdict->spelling, false}
                            : (RouxReading){roux_type(ROUX_TEXT), 0, false};
    } else if (!check_declared(planner, column, verdict, err)) {
        return false;
    }
    explain_markers(planner, column, reading->type.kind);
    explain_mixed_marks(planner, column, verdict, reading->type.kind);
    explain_bare_power(planner, column, reading->type.kind);
    return true;
}

static bool plan_columns(Planner *planner, RouxPlan *plan, RouxError **err)
{
    const RouxSurvey *survey = planner->survey;
    g_autofree Verdict *verdicts = g_new(Verdict, survey->n_columns);
    for (size_t i = 0; i < survey->n_file_kinds; i++)
        note_delimiter(&planner->clues, survey->file_kinds[i].delimiter);
    for (size_t i = 0; i < survey->n_columns; i++) {
        verdicts[i] = judge(planner->spellings, &survey->columns[i]);
        note_decimal_mark(&planner->clues, planner->spellings, &verdicts[i]);
    }
    for (size_t i = 0; i < survey->n_columns; i++) {
        const RouxFileColumn *column = &survey->columns[i];
        RouxPlannedColumn *planned = &plan->columns[i];
        planned->field = column->is_wanted || column->is_used ? (long)plan->schema->n_fields : -1;
        if (planned->field < 0)
            continue;
        if (!plan_column(planner, column, &verdicts[i], &planned->reading, err))
            return false;
        roux_schema_add(plan->schema, column->name, planned->reading.type)->inferred =
            !column->is_declared;
    }
    if (planner->n_columns_with_markers > MAX_MARKER_NOTICES) {
        g_ptr_array_add(plan->notices,
                        g_strdup_printf("NA or the like is read as NULL in %d more columns",
                                        planner->n_columns_with_markers - MAX_MARKER_NOTICES));
    }
    return true;
}

static bool add_file_column(RouxPlan *plan, const char *name, RouxError **err)
{
    if (roux_schema_find(plan->schema, name) >= 0) {
        roux_error_set(err, ROUX_ERROR_DATA, "the file already has a column \"%s\"", name);
        return roux_error_hint(err, "Give file_column another name.");
    }
    roux_schema_add(plan->schema, name, roux_type(ROUX_TEXT));
    return true;
}

static bool check_declared_names(const RouxSurvey *survey, const RouxSchema *schema,
                                 RouxError **err)
{
    for (size_t i = 0; i < survey->declared->n_fields; i++) {
        const char *name = survey->declared->fields[i].name;
        bool is_suggested = survey->declared->fields[i].inferred;
        if (!is_suggested && roux_survey_find_name(survey, name) < 0 &&
            roux_schema_require(schema, name, err) < 0)
            return roux_error_wrap(err, "cannot apply \"types\"");
    }
    return true;
}

RouxPlan *roux_plan_new(const RouxSurvey *survey, const RouxSpellings *spellings,
                        const char *file_column, RouxError **err)
{
    g_autoptr(RouxPlan) plan = g_new(RouxPlan, 1);
    *plan = (RouxPlan){.schema = roux_schema_new(),
                       .columns = g_new0(RouxPlannedColumn, survey->n_columns),
                       .n_columns = survey->n_columns,
                       .notices = g_ptr_array_new_with_free_func(g_free)};
    g_autofree Clues *clues_by_kind = find_clues_by_kind(survey, spellings);
    Planner planner = {.survey = survey,
                       .spellings = spellings,
                       .clues_by_kind = clues_by_kind,
                       .notices = plan->notices};
    if (!plan_columns(&planner, plan, err))
        return NULL;
    if (plan->schema->n_fields == 0) {
        roux_error_set(err, ROUX_ERROR_DATA, "the file is empty, so its columns are not known");
        roux_error_hint(err, "If it is meant to be, list its columns in the types option.");
        return NULL;
    }
    if ((file_column && !add_file_column(plan, file_column, err)) ||
        !check_declared_names(survey, plan->schema, err))
        return NULL;
    return g_steal_pointer(&plan);
}

void roux_plan_free(RouxPlan *plan)
{
    if (!plan)
        return;
    roux_schema_free(plan->schema);
    g_free(plan->columns);
    g_ptr_array_unref(plan->notices);
    g_free(plan);
}

bool roux_plan_agrees(const RouxPlan *earlier, const RouxPlan *later)
{
    if (earlier->schema->n_fields != later->schema->n_fields)
        return false;
    for (size_t i = 0; i < earlier->n_columns; i++) {
        const RouxPlannedColumn *a = &earlier->columns[i];
        const RouxPlannedColumn *b = &later->columns[i];
        if (a->field != b->field || a->reading.spelling != b->reading.spelling ||
            !roux_type_equal(a->reading.type, b->reading.type))
            return false;
    }
    return true;
}
