/* More rows may yet come with the watermark's own value, so the memo has a hash of each that has
 * been taken. The database narrows the rows down, but the comparisons that count are made here. */
#include "recipes/events/cursor.h"

#include <string.h>
#include <xxhash.h>

#include "base/calendar.h"
#include "base/reader.h"
#include "base/text.h"
#include "base/type.h"
#include "base/value.h"
#include "sql/quote.h"

enum { MAX_TIES = 1000000 };

typedef struct {
    RouxValue value; /* NULL: there is none yet */
    GString *bytes;  /* that it borrows */
    GArray *ties;    /* uint64_t: the hash of each row that has it */
    json_t *columns; /* the names, as keys, of those that the hashes cover */
} Watermark;

typedef struct {
    RouxIntake *intake;
    size_t column;
    Watermark old, new;
    bool *was_met; /* for each of the old ties, which are sorted */
    GString *scratch[2];
} Taking;

static Watermark watermark_new(void)
{
    return (Watermark){{.is_null = true},
                       g_string_new(NULL),
                       g_array_new(false, false, sizeof(uint64_t)),
                       json_object()};
}

static void taking_clear(Taking *self)
{
    Watermark *marks[] = {&self->old, &self->new};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        g_string_free(marks[i]->bytes, true);
        g_array_unref(marks[i]->ties);
        json_decref(marks[i]->columns);
        g_string_free(self->scratch[i], true);
    }
    g_free(self->was_met);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Taking, taking_clear)

static void move_watermark(Watermark *mark, RouxValue value)
{
    mark->value = value;
    if (roux_kind_has_bytes(value.type.kind))
        mark->value.text.bytes = g_string_append_len(g_string_truncate(mark->bytes, 0),
                                                     value.text.bytes, (gssize)value.text.length)
                                     ->str;
    g_array_set_size(mark->ties, 0);
}

static int compare_hashes(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t));
}

static bool load(Taking *self, const json_t *kept, RouxError **err)
{
    const char *text = roux_options_text(kept, "value", "");
    RouxValue value = roux_value_text(text, strlen(text));
    RouxType type;
    if (!roux_type_parse(roux_options_text(kept, "type", ""), &type, err) ||
        !roux_value_cast(&value, type, self->scratch[0], &value, err))
        return false;
    move_watermark(&self->old, value);
    gsize n_bytes = 0;
    g_autofree guchar *ties = g_base64_decode(roux_options_text(kept, "ties", ""), &n_bytes);
    g_array_sort(g_array_append_vals(self->old.ties, ties, (guint)(n_bytes / sizeof(uint64_t))),
                 compare_hashes);
    self->was_met = g_new0(bool, self->old.ties->len);
    return json_object_update(self->old.columns, json_object_get(kept, "columns")) == 0;
}

static json_t *to_json(const Watermark *mark, const char *column)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *ties =
        g_base64_encode((guchar *)mark->ties->data, mark->ties->len * sizeof(uint64_t));
    roux_value_print(text, &mark->value);
    return json_pack("{ss ss ss ss sO}", "column", column, "value", text->str, "type",
                     roux_type_name(mark->value.type).text, "ties", ties, "columns", mark->columns);
}

/* Whatever the order of the columns, and whether 1 comes as an integer or as a double. */
static uint64_t hash_row(const RouxBatch *batch, size_t row, const json_t *columns, GString *text)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        const char *name = batch->schema->fields[i].name;
        RouxValue value = roux_column_value(&batch->columns[i], row);
        if (value.is_null || !json_object_get(columns, name))
            continue;
        roux_value_print(g_string_append_c(g_string_assign(text, name), '='), &value);
        hash += XXH3_64bits(text->str, text->len - (g_str_has_suffix(text->str, ".0") ? 2 : 0));
    }
    return hash;
}

/* Equal rows count one by one. */
static bool was_taken(Taking *self, uint64_t hash)
{
    GArray *ties = self->old.ties;
    size_t low = 0;
    for (size_t high = ties->len; low < high;) {
        size_t middle = (low + high) / 2;
        int order = compare_hashes(&g_array_index(ties, uint64_t, middle), &hash);
        if (order < 0 || (order == 0 && self->was_met[middle]))
            low = middle + 1;
        else
            high = middle;
    }
    bool is_there = low < ties->len && g_array_index(ties, uint64_t, low) == hash;
    return is_there && (self->was_met[low] = true);
}

static bool compare(Taking *self, RouxValue value, const Watermark *mark, int *order,
                    RouxError **err)
{
    RouxValue bound = mark->value;
    RouxType type = roux_type_widen(value.type, bound.type);
    if (!bound.is_null && value.type.kind != bound.type.kind &&
        !(roux_value_cast(&value, type, self->scratch[0], &value, err) &&
          roux_value_cast(&bound, type, self->scratch[1], &bound, err)))
        return false;
    *order = bound.is_null ? 1 : roux_value_compare(&value, &bound);
    return true;
}

static bool look_at_row(Taking *self, const RouxBatch *batch, size_t row, bool *is_new,
                        RouxError **err)
{
    RouxValue value = roux_column_value(&batch->columns[self->column], row);
    int to_old = 0, to_new = 0;
    if (value.is_null) {
        roux_error_set(err, ROUX_ERROR_DATA,
                       "a row's cursor is NULL, so it is neither old nor new");
        return roux_error_hint(err, "Give such rows a value, or leave them out of the input.");
    }
    if (!compare(self, value, &self->old, &to_old, err) ||
        !compare(self, value, &self->new, &to_new, err))
        return false;
    *is_new = to_old > 0 || (to_old == 0 && !was_taken(self, hash_row(batch, row, self->old.columns,
                                                                      self->scratch[0])));
    if (to_old < 0 || to_new < 0)
        return true;
    if (to_new > 0)
        move_watermark(&self->new, value);
    uint64_t hash = hash_row(batch, row, self->new.columns, self->scratch[0]);
    if (self->new.ties->len <= MAX_TIES)
        g_array_append_val(self->new.ties, hash);
    return true;
}

static bool take_batch(void *data, const RouxBatch *batch, RouxError **err)
{
    Taking *self = data;
    g_autofree bool *is_new = g_new(bool, batch->n_rows);
    for (size_t row = 0; row < batch->n_rows; row++)
        if (!look_at_row(self, batch, row, &is_new[row], err))
            return roux_error_wrap(err, "option \"cursor\"");
    return roux_intake_add_rows(self->intake, batch, is_new, false, err);
}

/* Where times are compared as text, the shortest spelling of one sorts before all its others. */
static RouxValue spell_briefly(RouxValue time, GString *text)
{
    enum { DATE_BYTES = 10 };
    roux_timestamp_print(text, time.i64, ' ');
    while (strchr(text->str, '.') && text->str[text->len - 1] == '0')
        g_string_truncate(text, text->len - 1);
    if (g_str_has_suffix(text->str, ":00"))
        g_string_truncate(text, text->len - strlen(":00"));
    return roux_value_text(text->str, time.i64 % ROUX_US_PER_DAY ? text->len : DATE_BYTES);
}

static RouxReader *read_from(RouxRun *run, const char *input, const char *column, RouxValue bound,
                             RouxError **err)
{
    const char *connection = roux_run_connection_of(run, input, err);
    const RouxDialect *dialect = connection ? roux_run_dialect(run, connection, err) : NULL;
    if (!dialect)
        return NULL;
    g_autoptr(GString) sql = g_string_new(NULL), brief = g_string_new(NULL);
    if (dialect->typed_by_value &&
        (bound.type.kind == ROUX_TIMESTAMP || bound.type.kind == ROUX_TIMESTAMPTZ))
        bound = spell_briefly(bound, brief);
    roux_sql_append(sql, dialect, "SELECT * FROM %I", input);
    if (!bound.is_null)
        roux_sql_append(sql, dialect, " WHERE %I >= :watermark OR %I IS NULL", column, column);
    RouxQuery query = {{.text = sql->str}, 1, .params = &(RouxParam){"watermark", bound}};
    return roux_run_query(run, &query, err);
}

static bool check_same_column(const char *kept, const char *column, RouxError **err)
{
    if (g_ascii_strcasecmp(kept, column) == 0)
        return true;
    roux_error_set(
        err, ROUX_ERROR_REFUSED,
        "the rows so far were taken by cursor \"%s\", so \"%s\" cannot tell which are new", kept,
        column);
    return roux_error_hint(err, "Change it back, or start over with --full-refresh.");
}

static bool save(Taking *self, const char *column, json_t *memo, RouxError **err)
{
    if (self->new.ties->len <= MAX_TIES)
        return self->new.value.is_null ||
               json_object_set_new(memo, "cursor", to_json(&self->new, column)) == 0;
    g_autofree char *limit = roux_count_text(MAX_TIES);
    roux_error_set(err, ROUX_ERROR_LIMIT,
                   "more rows share the greatest \"%s\" than the limit of %s", column, limit);
    return roux_error_hint(err, "Use a finer cursor, such as an id.");
}

bool roux_take_past_cursor(RouxRun *run, const char *input, json_t *memo, RouxIntake *intake,
                           RouxError **err)
{
    const RouxRecipe *recipe = roux_run_recipe(run);
    const char *given = roux_options_text(roux_recipe_options(recipe), "cursor", NULL);
    const json_t *kept = json_object_get(memo, "cursor");
    const char *column = roux_options_text(kept, "column", given);
    g_auto(Taking) self = {intake, .old = watermark_new(), .new = watermark_new(),
                           .scratch = {g_string_new(NULL), g_string_new(NULL)}};
    if (kept && !(check_same_column(column, given, err) && load(&self, kept, err)))
        return roux_recipe_blame(recipe, "cursor", err);
    g_autoptr(RouxReader) rows = read_from(run, input, column, self.old.value, err);
    long index = rows ? roux_schema_require(rows->schema, column, err) : -1;
    if (index < 0)
        return roux_recipe_blame(recipe, "cursor", err);
    self.column = (size_t)index;
    for (size_t i = 0; i < rows->schema->n_fields; i++)
        json_object_set_new(self.new.columns, rows->schema->fields[i].name, json_true());
    roux_intake_begin(intake, (RouxOrigin){.name = input});
    return roux_reader_drain(rows, take_batch, &self, err) &&
           save(&self, rows->schema->fields[index].name, memo, err);
}
