#include "build/finding.h"

#include <math.h>

#include "base/calendar.h"
#include "base/median.h"
#include "base/reader.h"
#include "base/text.h"
#include "base/value.h"
#include "build/statement.h"
#include "sql/quote.h"

enum { DEFAULT_VOLUME_BUILDS = 5 };
#define DEFAULT_TOLERANCE 0.5

/* A check is put as SQL that a user might have written, with dataset names and parameters. */
typedef struct {
    RouxSession *session;
    const RouxCheck *check;
    RouxCheckSubject *subject;
    RouxFinding *finding;
    const char *table; /* whose rows are looked at */
    GPtrArray *fields; /* RouxField: the check's columns */
    GString *sql;
    GArray *params;
    GStringChunk *strings;
} Exam;

#define APPEND(exam, ...) roux_sql_append((exam)->sql, &roux_standard_dialect, __VA_ARGS__)

void roux_finding_clear(RouxFinding *finding)
{
    g_free(finding->fault);
    roux_builder_free(finding->rows);
}

static const RouxField *field_at(const Exam *exam, size_t index)
{
    return exam->fields->pdata[index];
}

/* `form` has a %I for the column, or two. */
static void append_each(const Exam *exam, const char *form, const char *separator)
{
    for (size_t i = 0; i < exam->fields->len; i++) {
        g_string_append(exam->sql, i ? separator : "");
        APPEND(exam, form, field_at(exam, i)->name, field_at(exam, i)->name);
    }
}

/* Asking */

static RouxReader *ask(const Exam *exam, RouxSource sql, RouxError **err)
{
    const RouxConnection *connection = exam->subject->output->connection;
    RouxQuery query = {sql, exam->params->len, (const RouxParam *)(void *)exam->params->data,
                       .connection = roux_connection_has_sql(connection) ? connection->name : NULL};
    g_autoptr(RouxBound) bound =
        roux_session_bind(exam->session, &query, NULL, ROUX_BIND_UNWATCHED, err);
    if (bound && !bound->is_query) {
        roux_error_set(err, ROUX_ERROR_SQL, "its SQL is not a SELECT");
        roux_error_hint(err, "Select the rows that are wrong.");
        return NULL;
    }
    return roux_session_run_take(exam->session, g_steal_pointer(&bound), err);
}

static RouxReader *ask_own(const Exam *exam, RouxError **err)
{
    return ask(exam, (RouxSource){.text = exam->sql->str}, err);
}

/* Every row offends. `fault` follows their number. */
static bool find_rows_take(const Exam *exam, RouxReader *rows, const char *fault, RouxError **err)
{
    int64_t n_rows = 0;
    exam->finding->rows = roux_reader_head_take(
        roux_reader_watch_take(rows, roux_count_rows, &n_rows), ROUX_KEPT_ROWS, err);
    g_autofree char *count = roux_count_of(n_rows, "row", "rows");
    if (n_rows)
        exam->finding->fault = g_strjoin(" ", count, fault, NULL);
    return exam->finding->rows != NULL;
}

static bool append_parameter(const Exam *exam, const json_t *json, RouxError **err)
{
    const RouxField *field = field_at(exam, 0);
    RouxValue value;
    if (!roux_value_from_json(json, &value))
        return roux_error_set(err, ROUX_ERROR_USAGE, "one of its values is a table");
    bool are_numbers =
        roux_kind_is_number(value.type.kind) && roux_kind_is_number(field->type.kind);
    if (!are_numbers && !roux_value_cast_into(&value, field->type, exam->strings, err))
        return roux_error_wrap(err, "column \"%s\"", field->name);
    g_autofree char *name = g_strdup_printf("_value%u", exam->params->len);
    RouxParam param = {g_string_chunk_insert(exam->strings, name), value};
    g_array_append_val(exam->params, param);
    g_string_append_printf(exam->sql, ":%s", param.name);
    return true;
}

/* Checks of rows */

static bool not_null(Exam *exam, RouxError **err)
{
    APPEND(exam, "SELECT * FROM %I WHERE ", exam->table);
    append_each(exam, "%I IS NULL", " OR ");
    return find_rows_take(exam, ask_own(exam, err), "with a NULL", err);
}

/* A NULL passes anyway, and in the list it would let everything pass. */
static bool accepted_values(Exam *exam, RouxError **err)
{
    const json_t *values = json_object_get(exam->check->options, "values");
    APPEND(exam, "SELECT * FROM %I WHERE %I ", exam->table, field_at(exam, 0)->name);
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        if (json_is_null(value))
            continue;
        g_string_append(exam->sql, exam->params->len ? ", " : "NOT IN (");
        if (!append_parameter(exam, value, err))
            return false;
    }
    g_string_append(exam->sql, exam->params->len ? ")" : "IS NOT NULL");
    return find_rows_take(exam, ask_own(exam, err), "with another value", err);
}

static bool range(Exam *exam, RouxError **err)
{
    static const char *const limits[][2] = {{"min", "<"}, {"max", ">"}};
    const RouxField *field = field_at(exam, 0);
    APPEND(exam, "SELECT * FROM %I WHERE ", exam->table);
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
        const json_t *limit = json_object_get(exam->check->options, limits[i][0]);
        if (!limit)
            continue;
        if (json_is_number(limit) && field->type.kind == ROUX_TEXT && exam->subject->n_rows != 0) {
            roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" is text, and not a number",
                           field->name);
            return roux_error_hint(err, "Give it a number's type in \"types\".");
        }
        APPEND(exam, "%s%I %s ", exam->params->len ? " OR " : "", field->name, limits[i][1]);
        if (!append_parameter(exam, limit, err))
            return false;
    }
    return find_rows_take(exam, ask_own(exam, err), "out of range", err);
}

static bool covers_key(const Exam *exam)
{
    const RouxWriting *writing = &exam->session->recipe->writing;
    RouxField *first = exam->subject->columns->fields;
    for (size_t i = 0; i < json_array_size(writing->key); i++) {
        long column = roux_schema_find(exam->subject->columns,
                                       json_string_value(json_array_get(writing->key, i)));
        if (column < 0 || !g_ptr_array_find(exam->fields, first + column, NULL))
            return false;
    }
    return writing->mode == ROUX_WRITE_MERGE;
}

static bool unique(Exam *exam, RouxError **err)
{
    const char *whole = exam->subject->output->name;
    bool only_new = exam->table != whole;
    if (only_new && covers_key(exam))
        return true;
    APPEND(exam, "SELECT t.* FROM %I t JOIN (SELECT ", whole);
    append_each(exam, "%I", ", ");
    APPEND(exam, " FROM %I", whole);
    if (only_new) {
        g_string_append(exam->sql, " WHERE (");
        append_each(exam, "%I", ", ");
        g_string_append(exam->sql, ") IN (SELECT ");
        append_each(exam, "%I", ", ");
        APPEND(exam, " FROM %I)", exam->table);
    }
    g_string_append(exam->sql, " GROUP BY ");
    append_each(exam, "%I", ", ");
    g_string_append(exam->sql, " HAVING COUNT(*) > 1) twice ON ");
    append_each(exam, "t.%I = twice.%I", " AND ");
    g_string_append(exam->sql, " ORDER BY ");
    append_each(exam, "t.%I", ", ");
    return find_rows_take(exam, ask_own(exam, err), "with a repeated value", err);
}

static RouxSchema *describe(const Exam *exam, const char *dataset, RouxError **err)
{
    g_autofree char *sql =
        roux_sql_format(&roux_standard_dialect, "SELECT * FROM %I WHERE 1 = 0", dataset);
    return roux_reader_columns_take(ask(exam, (RouxSource){.text = sql}, err), err);
}

/* A join, for which a database makes an index if it has none, as it may not for NOT EXISTS. */
static bool relationship(Exam *exam, RouxError **err)
{
    const char *parent = roux_options_text(exam->check->options, "to", NULL);
    g_autoptr(RouxSchema) theirs = describe(exam, parent, err);
    APPEND(exam, "SELECT t.* FROM %I t LEFT JOIN (SELECT DISTINCT ", exam->table);
    for (size_t i = 0; theirs && i < exam->fields->len; i++) {
        const char *ours = field_at(exam, i)->name;
        const char *named = roux_options_item(exam->check->options, "column", i);
        long column = roux_schema_require(theirs, named ? named : ours, err);
        if (column < 0)
            return roux_error_wrap(err, "dataset \"%s\"", parent);
        APPEND(exam, "%s%I AS %I", i ? ", " : "", theirs->fields[column].name, ours);
    }
    APPEND(exam, " FROM %I) parent ON ", parent);
    append_each(exam, "t.%I = parent.%I", " AND ");
    g_string_append(exam->sql, " WHERE ");
    append_each(exam, "t.%I IS NOT NULL AND parent.%I IS NULL", " AND ");
    g_autofree char *fault = g_strconcat("with no match in ", parent, NULL);
    return theirs && find_rows_take(exam, ask_own(exam, err), fault, err);
}

static bool users_sql(Exam *exam, RouxError **err)
{
    return find_rows_take(exam, ask(exam, exam->check->source, err), "selected", err);
}

/* Checks of the table */

static bool count_rows(Exam *exam, RouxError **err)
{
    if (exam->subject->n_rows >= 0)
        return true;
    APPEND(exam, "SELECT COUNT(*) FROM %I", exam->table);
    g_autoptr(RouxBuilder) count = roux_reader_head_take(ask_own(exam, err), 1, err);
    if (count)
        exam->subject->n_rows = roux_column_value(count->batch.columns, 0).i64;
    return count != NULL;
}

static bool row_count(Exam *exam, RouxError **err)
{
    if (!count_rows(exam, err))
        return false;
    int64_t n_rows = exam->subject->n_rows;
    int64_t least =
        exam->subject->is_unfinished ? 0 : roux_options_integer(exam->check->options, "min", 0);
    int64_t most = roux_options_integer(exam->check->options, "max", INT64_MAX);
    g_autofree char *found = roux_count_of(n_rows, "row", "rows");
    g_autofree char *limit = roux_count_text(n_rows < least ? least : most);
    if (n_rows < least || n_rows > most)
        exam->finding->fault = g_strdup_printf("%s, where the %s is %s", found,
                                               n_rows < least ? "least" : "most", limit);
    return true;
}

static bool freshness(Exam *exam, RouxError **err)
{
    APPEND(exam, "SELECT MAX(%I) FROM %I", field_at(exam, 0)->name, exam->table);
    g_autoptr(RouxBuilder) result = roux_reader_head_take(ask_own(exam, err), 1, err);
    if (!result)
        return false;
    RouxValue newest = roux_column_value(result->batch.columns, 0);
    if (newest.is_null) {
        exam->finding->fault = g_strdup("no row has a time");
        return true;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    roux_value_print(text, &newest);
    if (!roux_time_parse(text->str, text->len, &newest)) {
        roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" does not hold times",
                       field_at(exam, 0)->name);
        return roux_error_hint(err, "Name a column of dates or timestamps.");
    }
    /* A date lasts until its end. */
    int64_t newest_us =
        newest.type.kind == ROUX_DATE ? (newest.i64 + 1) * ROUX_US_PER_DAY : newest.i64;
    if ((double)(exam->session->now_us - newest_us) > exam->check->max_age_seconds * 1e6)
        exam->finding->fault = g_strdup_printf("the newest row is from %s", text->str);
    return true;
}

static bool volume(Exam *exam, RouxError **err)
{
    const json_t *options = exam->check->options, *volumes = exam->subject->volumes;
    const json_t *given = json_object_get(options, "tolerance");
    size_t n_known = json_array_size(volumes);
    size_t n = MIN(n_known, (size_t)roux_options_integer(options, "builds", DEFAULT_VOLUME_BUILDS));
    if (!count_rows(exam, err))
        return false;
    if (n == 0)
        return true;
    double recent[ROUX_MAX_VOLUME_BUILDS];
    for (size_t i = 0; i < n; i++)
        recent[i] = json_number_value(json_array_get(volumes, n_known - 1 - i));
    double usual = roux_median(recent, n);
    double tolerance = given ? json_number_value(given) : DEFAULT_TOLERANCE;
    g_autofree char *found = roux_count_of(exam->subject->n_rows, "row", "rows");
    g_autofree char *expected = roux_count_text(llround(usual));
    if (usual > 0 && fabs((double)exam->subject->n_rows - usual) > tolerance * usual)
        exam->finding->fault = g_strdup_printf("%s, more than %g%% from the usual %s", found,
                                               tolerance * 100, expected);
    return true;
}

bool roux_check_examine(RouxSession *session, const RouxCheck *check, RouxCheckSubject *subject,
                        bool only_new, RouxFinding *finding, RouxError **err)
{
    static bool (*const examiners[])(Exam *, RouxError **) = {
        [ROUX_CHECK_NOT_NULL] = not_null,
        [ROUX_CHECK_ACCEPTED_VALUES] = accepted_values,
        [ROUX_CHECK_RANGE] = range,
        [ROUX_CHECK_UNIQUE] = unique,
        [ROUX_CHECK_RELATIONSHIP] = relationship,
        [ROUX_CHECK_SQL] = users_sql,
        [ROUX_CHECK_ROW_COUNT] = row_count,
        [ROUX_CHECK_FRESHNESS] = freshness,
        [ROUX_CHECK_VOLUME] = volume,
    };
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(check->columns); i++) {
        long column = roux_schema_require(
            subject->columns, json_string_value(json_array_get(check->columns, i)), err);
        if (column < 0)
            return false;
        g_ptr_array_add(fields, &subject->columns->fields[column]);
    }
    g_autoptr(GString) sql = g_string_new(NULL);
    g_autoptr(GArray) params = g_array_new(false, false, sizeof(RouxParam));
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
    bool is_local = only_new && check->kind <= ROUX_CHECK_UNIQUE;
    Exam exam = {
        session, check, subject, finding, is_local ? subject->new_rows : subject->output->name,
        fields,  sql,   params,  strings};
    return examiners[check->kind](&exam, err);
}
