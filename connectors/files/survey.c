#include "connectors/files/survey.h"

#include "connectors/files/file_limits.h"

enum {
    EXAMPLE_BYTES = 256,
    ENOUGH_WORDS = 1000, /* to stop looking at a column, if they are most of it */
};

RouxSurvey *roux_survey_new(const RouxSchema *declared)
{
    RouxSurvey *survey = g_atomic_rc_box_new0(RouxSurvey);
    survey->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    survey->by_folded_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    survey->declared = roux_schema_copy(declared);
    survey->notices = g_ptr_array_new();
    survey->notice_set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return survey;
}

RouxSurvey *roux_survey_ref(RouxSurvey *survey)
{
    return g_atomic_rc_box_acquire(survey);
}

static void clear_column(RouxFileColumn *column)
{
    for (size_t i = 0; i < column->n_groups; i++) {
        g_free(column->groups[i].text);
        g_free(column->groups[i].file);
    }
    g_free(column->groups);
    g_free(column->notice);
    g_free(column->name);
}

static void clear_survey(void *data)
{
    RouxSurvey *survey = data;
    for (size_t i = 0; i < survey->n_columns; i++)
        clear_column(&survey->columns[i]);
    g_free(survey->columns);
    for (size_t i = 0; i < survey->n_file_kinds; i++)
        g_free(survey->file_kinds[i].first_file);
    g_free(survey->file_kinds);
    g_hash_table_unref(survey->by_key);
    g_hash_table_unref(survey->by_folded_name);
    roux_schema_free(survey->declared);
    g_ptr_array_unref(survey->notices);
    g_hash_table_unref(survey->notice_set);
}

void roux_survey_unref(RouxSurvey *survey)
{
    if (survey)
        g_atomic_rc_box_release_full(survey, clear_survey);
}

long roux_survey_find_key(const RouxSurvey *survey, const char *key)
{
    return (long)GPOINTER_TO_SIZE(g_hash_table_lookup(survey->by_key, key)) - 1;
}

long roux_survey_find_name(const RouxSurvey *survey, const char *name)
{
    g_autofree char *folded = g_ascii_strdown(name, -1);
    return (long)GPOINTER_TO_SIZE(g_hash_table_lookup(survey->by_folded_name, folded)) - 1;
}

static bool check_addable(const RouxSurvey *survey, const char *name, RouxError **err)
{
    if (survey->is_complete)
        return roux_error_set(err, ROUX_ERROR_DATA, "the file changed while it was being read");
    if (survey->n_columns == ROUX_MAX_FILE_COLUMNS) {
        return roux_error_set(err, ROUX_ERROR_LIMIT, "there are more columns than the limit of %d",
                              ROUX_MAX_FILE_COLUMNS);
    }
    return strlen(name) <= ROUX_MAX_NAME_BYTES ||
           roux_error_set(err, ROUX_ERROR_LIMIT,
                          "a column's name is longer than the limit of %d bytes",
                          ROUX_MAX_NAME_BYTES);
}

long roux_survey_add(RouxSurvey *survey, const char *key, const char *name, RouxError **err)
{
    if (!check_addable(survey, name, err))
        return -1;
    size_t index = survey->n_columns++;
    if ((index & (index - 1)) == 0) /* the capacity is the next power of two */
        survey->columns = g_renew(RouxFileColumn, survey->columns, MAX(2 * index, 1));
    RouxFileColumn *column = &survey->columns[index];
    *column = (RouxFileColumn){.name = g_strdup(name)};
    long field = roux_schema_find(survey->declared, name);
    if (field >= 0) {
        column->is_declared = column->is_wanted = true;
        column->declared = survey->declared->fields[field].type;
        RouxFamily family = roux_family_of(column->declared.kind);
        column->is_settled = family != ROUX_FAMILY_NUMBER && family != ROUX_FAMILY_DATE;
    }
    g_hash_table_insert(survey->by_key, g_strdup(key), GSIZE_TO_POINTER(index + 1));
    g_hash_table_insert(survey->by_folded_name, g_ascii_strdown(name, -1),
                        GSIZE_TO_POINTER(index + 1));
    return (long)index;
}

char *roux_distinct_name(GHashTable *taken, const char *name, int *next_suffix)
{
    char *candidate = g_strdup(name);
    for (;;) {
        g_autofree char *folded = g_ascii_strdown(candidate, -1);
        if (!g_hash_table_contains(taken, folded))
            return candidate;
        g_free(candidate);
        *next_suffix = MAX(*next_suffix, 2);
        candidate = g_strdup_printf("%s_%d", name, (*next_suffix)++);
    }
}

void roux_survey_notice(RouxSurvey *survey, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *notice = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (survey->is_complete || g_hash_table_contains(survey->notice_set, notice))
        return;
    g_ptr_array_add(survey->notices, notice);
    g_hash_table_add(survey->notice_set, g_steal_pointer(&notice));
}

void roux_survey_enter_file(RouxSurvey *survey, const RouxFile *file, char delimiter)
{
    size_t kind = 0;
    while (kind < survey->n_file_kinds && survey->file_kinds[kind].delimiter != delimiter)
        kind++;
    if (kind == survey->n_file_kinds) {
        survey->file_kinds = g_renew(RouxFileKind, survey->file_kinds, ++survey->n_file_kinds);
        survey->file_kinds[kind] = (RouxFileKind){delimiter, g_strdup(file->shown)};
    }
    survey->file_kind = kind;
    survey->n_files++;
}

static bool is_same_fit(RouxFit a, RouxFit b)
{
    return a.spellings == b.spellings && a.traits == b.traits;
}

static bool belongs(const RouxCellGroup *group, RouxFit fit, size_t file_kind)
{
    return is_same_fit(group->fit, fit) && (group->file_kind == file_kind || !fit.spellings);
}

static RouxCellGroup *find_group(RouxFileColumn *column, RouxFit fit, size_t file_kind)
{
    if (column->n_groups && belongs(&column->groups[column->last_group], fit, file_kind))
        return &column->groups[column->last_group];
    for (size_t i = 0; i < column->n_groups; i++) {
        if (belongs(&column->groups[i], fit, file_kind))
            return &column->groups[column->last_group = i];
    }
    return NULL;
}

static void add_group(RouxFileColumn *column, RouxCellGroup group)
{
    column->groups = g_renew(RouxCellGroup, column->groups, column->n_groups + 1);
    column->groups[column->n_groups++] = group;
}

/* Typing a column of words is most of the cost of typing a file, unless it stops early. */
static void count_word(RouxFileColumn *column, RouxCellGroup *words, const char *text,
                       size_t length)
{
    words->is_uniform =
        words->is_uniform && length == words->length && memcmp(text, words->text, length) == 0;
    if (words->count % ENOUGH_WORDS != 0 || column->is_declared)
        return;
    int64_t n_others = -words->count;
    for (size_t i = 0; i < column->n_groups; i++)
        n_others += column->groups[i].count;
    column->is_settled = words->is_uniform ? n_others == 0 : n_others < words->count;
}

static RouxFit fit_cell(RouxSpellings *spellings, const RouxFileColumn *column,
                        const RouxRecordCell *cell, const char *text)
{
    RouxFit fit = roux_spellings_fit(spellings, text, cell->length);
    uint32_t unquoted =
        spellings->of_family[ROUX_FAMILY_NUMBER] | spellings->of_family[ROUX_FAMILY_BOOLEAN];
    if (cell->is_string && !column->is_declared && (fit.spellings & unquoted)) {
        bool is_number = (fit.spellings & spellings->of_family[ROUX_FAMILY_NUMBER]) &&
                         !(fit.traits & (ROUX_TRAIT_CODE | ROUX_TRAIT_HUGE));
        fit.spellings &= ~unquoted;
        if (!fit.spellings)
            fit.traits = is_number ? ROUX_TRAIT_STRING : 0;
    }
    return fit;
}

void roux_survey_observe(RouxSurvey *survey, RouxSpellings *spellings, const RouxFile *file,
                         const RouxRecord *record)
{
    for (const RouxRecordCell *cell = record->cells; cell < record->cells + record->n_cells;
         cell++) {
        RouxFileColumn *column = &survey->columns[cell->column];
        if (column->is_settled)
            continue;
        column->is_used |= cell->length > 0 || cell->is_string;
        if (cell->length == 0)
            continue;
        const char *text = roux_record_text(record, cell);
        RouxFit fit = fit_cell(spellings, column, cell, text);
        bool is_word = is_same_fit(fit, (RouxFit){0});
        RouxCellGroup *group = find_group(column, fit, survey->file_kind);
        if (group) {
            group->count++;
            if (is_word)
                count_word(column, group, text, cell->length);
            continue;
        }
        size_t length = MIN(cell->length, EXAMPLE_BYTES);
        add_group(column,
                  (RouxCellGroup){fit, survey->file_kind, 1, is_word, g_memdup2(text, length),
                                  length, g_strdup(file->shown), record->source.number});
    }
}

void roux_survey_complete(RouxSurvey *survey)
{
    size_t n_missing = survey->n_columns == 0 ? survey->declared->n_fields : 0;
    for (size_t i = 0; i < n_missing; i++) {
        const char *name = survey->declared->fields[i].name;
        roux_survey_add(survey, name, name, NULL);
    }
    survey->is_complete = true;
}
