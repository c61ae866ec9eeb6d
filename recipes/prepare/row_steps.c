/* Steps that drop rows or look across them. They always run in the database. */
#include <string.h>

#include "recipes/prepare/composer.h"

#define PLACE "_roux_place"

/* The columns (size_t) that a list of the step names; with `or_all`, every one if it is empty. */
static GArray *find_columns(RouxPipeline *pipeline, const json_t *names, bool or_all,
                            RouxError **err)
{
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(size_t));
    size_t n =
        json_array_size(names) || !or_all ? json_array_size(names) : pipeline->schema->n_fields;
    for (size_t i = 0; i < n; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        long found = name ? roux_pipeline_find(pipeline, name, err) : (long)i;
        if (found < 0)
            return NULL;
        g_array_append_vals(columns, &(size_t){(size_t)found}, 1);
    }
    return g_steal_pointer(&columns);
}

static GArray *enter_with_items(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    return roux_pipeline_enter_database(pipeline, err)
               ? find_columns(pipeline, json_object_get(step->call, "items"), true, err)
               : NULL;
}

static const RouxField *field_at(const RouxPipeline *pipeline, const GArray *columns, size_t index)
{
    return &pipeline->schema->fields[g_array_index(columns, size_t, index)];
}

/* Where values are typed one by one, a column that may be text must not be made so. */
static const char *plain_column(RouxComposer *composer, const RouxField *field)
{
    const RouxPipeline *pipeline = composer->pipeline;
    return field->type.kind == ROUX_TEXT && !pipeline->dialect->typed_by_value
               ? roux_compose_column(composer, field)
               : roux_pipeline_name(pipeline, field->name);
}

static const char *comparable(RouxComposer *composer, const RouxField *field)
{
    return roux_compose_comparable(composer, plain_column(composer, field), field->type.kind);
}

static const char *unless_empty(RouxComposer *composer, const RouxField *field)
{
    bool may_be_text = field->inferred && composer->pipeline->dialect->typed_by_value;
    return roux_compose_unless_empty(composer, plain_column(composer, field),
                                     may_be_text ? ROUX_TEXT : field->type.kind);
}

/* drop_empty */

static bool drop_empty(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    g_autoptr(GArray) columns = enter_with_items(step, pipeline, err);
    if (!columns)
        return false;
    g_auto(RouxComposer) composer = roux_composer_make(pipeline);
    bool needs_all = roux_options_boolean(step->options, "all", step->n_items == 0);
    /* A CASE is flat, where a thousand ORs would nest too deep. */
    g_autoptr(GString) tail = g_string_new("WHERE CASE");
    for (size_t i = 0; i < columns->len; i++)
        g_string_append_printf(tail, " WHEN %s IS %s",
                               unless_empty(&composer, field_at(pipeline, columns, i)),
                               needs_all ? "NOT NULL THEN 1" : "NULL THEN 0");
    g_string_append_printf(tail, " ELSE %d END = 1", !needs_all);
    roux_pipeline_add_layer(pipeline, roux_pipeline_names(pipeline, true), tail->str, true);
    roux_pipeline_tell(pipeline, NULL);
    return true;
}

/* Order */

static void append_term(GString *sql, RouxComposer *composer, const RouxField *field,
                        bool descending)
{
    g_string_append_printf(sql, "%sCASE WHEN %s IS NULL THEN 1 ELSE 0 END, %s%s",
                           sql->len ? ", " : "",
                           roux_pipeline_name(composer->pipeline, field->name),
                           comparable(composer, field), descending ? " DESC" : "");
}

static bool append_named_term(GString *sql, RouxComposer *composer, const char *term,
                              RouxError **err)
{
    RouxPipeline *pipeline = composer->pipeline;
    const char *space = roux_schema_find(pipeline->schema, term) < 0 ? strrchr(term, ' ') : NULL;
    bool descending = space && g_ascii_strcasecmp(space, " desc") == 0;
    bool has_direction = descending || (space && g_ascii_strcasecmp(space, " asc") == 0);
    g_autofree char *name =
        has_direction ? g_strndup(term, (size_t)(space - term)) : g_strdup(term);
    long column = roux_pipeline_find(pipeline, name, err);
    if (column >= 0)
        append_term(sql, composer, &pipeline->schema->fields[column], descending);
    else if (strchr(term, ','))
        roux_error_replace_hint(
            err, "List the columns one by one: order_by = { \"day DESC\", \"id\" }.");
    return column >= 0;
}

/* The step's `order_by`, with NULL last. Ties go by the order of the file or, for a table, by every
 * column but those of `groups`, so that each database makes the same choice. */
static const char *compose_order(const RouxStep *step, RouxComposer *composer, const GArray *groups,
                                 RouxError **err)
{
    const RouxPipeline *pipeline = composer->pipeline;
    g_autoptr(GString) sql = g_string_new(NULL);
    const char *term;
    for (size_t i = 0; (term = roux_options_item(step->options, "order_by", i)); i++)
        if (!append_named_term(sql, composer, term, err))
            return NULL;
    if (pipeline->traced)
        g_string_append_printf(sql, "%s" ROUX_ORDER_COLUMN, sql->len ? ", " : "");
    g_autofree bool *is_group = g_new0(bool, pipeline->schema->n_fields);
    for (size_t i = 0; i < groups->len; i++)
        is_group[g_array_index(groups, size_t, i)] = true;
    for (size_t i = 0; !pipeline->traced && i < pipeline->schema->n_fields; i++)
        if (!is_group[i])
            append_term(sql, composer, &pipeline->schema->fields[i], false);
    return roux_pipeline_keep_take(pipeline,
                                   g_strconcat(sql->len ? "ORDER BY " : "", sql->str, NULL));
}

/* A file's texts are equal only if their bytes are, and a collation would cost a column each. */
static const char *group_key(RouxComposer *composer, const RouxField *field)
{
    return composer->pipeline->traced ? plain_column(composer, field) : comparable(composer, field);
}

/* "PARTITION BY a, b ", and `more` as one more term; empty if there is no term. */
static const char *compose_partition(RouxComposer *composer, const GArray *columns,
                                     const char *more)
{
    GString *sql = g_string_new(NULL);
    for (size_t i = 0; i < columns->len + (more != NULL); i++)
        g_string_append_printf(sql, "%s %s", i ? "," : "PARTITION BY",
                               i < columns->len
                                   ? group_key(composer, field_at(composer->pipeline, columns, i))
                                   : more);
    return roux_pipeline_keep_take(composer->pipeline,
                                   g_string_free(g_string_append(sql, sql->len ? " " : ""), false));
}

/* Adds a layer in which PLACE counts the rows of each group, in the step's order. */
static bool number_rows(const RouxStep *step, RouxComposer *composer, const GArray *groups,
                        RouxError **err)
{
    RouxPipeline *pipeline = composer->pipeline;
    const char *order = compose_order(step, composer, groups, err);
    if (!order)
        return false;
    g_autofree char *columns = g_strdup_printf("%s, ROW_NUMBER() OVER (%s%s) AS " PLACE,
                                               roux_pipeline_names(pipeline, true),
                                               compose_partition(composer, groups, NULL), order);
    roux_pipeline_add_layer(pipeline, columns, "", false);
    pipeline->shuffled = true;
    return true;
}

/* Windows take more columns than the rows have, which a database may refuse. */
static bool check_width(RouxPipeline *pipeline, RouxError **err)
{
    enum { SURELY_FEW_COLUMNS = 300 };
    if (pipeline->account || pipeline->schema->n_fields <= SURELY_FEW_COLUMNS)
        return true;
    g_autoptr(RouxReader) none = roux_pipeline_query(pipeline, "*", "WHERE 1 = 0", err);
    if (none)
        return true;
    g_clear_pointer(&roux_error_root(*err)->sql, g_free);
    return roux_error_hint(err, "It needs more columns at once than the database allows. Drop some "
                                "first, or fill fewer in each step.");
}

/* dedupe */

static bool dedupe(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    g_autoptr(GArray) keys = enter_with_items(step, pipeline, err);
    g_auto(RouxComposer) composer = roux_composer_make(pipeline);
    if (!keys || !number_rows(step, &composer, keys, err))
        return false;
    roux_pipeline_add_layer(pipeline, roux_pipeline_names(pipeline, true), "WHERE " PLACE " = 1",
                            true);
    roux_pipeline_tell(pipeline, NULL);
    return check_width(pipeline, err);
}

/* fill_down */

static bool check_ordered(const RouxStep *step, const RouxPipeline *pipeline, RouxError **err)
{
    if (pipeline->traced || roux_options_item(step->options, "order_by", 0))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is a table, whose rows have no order",
                   pipeline->input);
    return roux_error_hint(err, "Set order_by to the columns that put them in order, or fill down "
                                "in the recipe that reads the file.");
}

/* Each value starts a run of rows, which all take their first row's. */
static bool fill_down(const RouxStep *step, RouxPipeline *pipeline, RouxError **err)
{
    g_autoptr(GArray) filled =
        check_ordered(step, pipeline, err) ? enter_with_items(step, pipeline, err) : NULL;
    g_autoptr(GArray) groups =
        filled ? find_columns(pipeline, json_object_get(step->options, "by"), false, err) : NULL;
    g_auto(RouxComposer) composer = roux_composer_make(pipeline);
    if (!groups || !number_rows(step, &composer, groups, err))
        return false;
    /* A value that a window gives has lost its column's declaration. */
    for (size_t i = 0; pipeline->dialect->typed_by_value && i < filled->len; i++)
        if (field_at(pipeline, filled, i)->type.kind != ROUX_TEXT &&
            !roux_pipeline_settle(pipeline, g_array_index(filled, size_t, i), err))
            return false;

    g_autoptr(GString) runs = g_string_new("*");
    g_autofree const char **values = g_new0(const char *, pipeline->schema->n_fields);
    for (size_t i = 0; i < filled->len; i++) {
        const RouxField *field = field_at(pipeline, filled, i);
        const char *value = unless_empty(&composer, field),
                   *run = roux_compose(&composer, "_roux_run%zu", i + 1);
        g_string_append_printf(runs, ", COUNT(%s) OVER (%sORDER BY " PLACE ") AS %s", value,
                               compose_partition(&composer, groups, NULL), run);
        values[g_array_index(filled, size_t, i)] = roux_compose(
            &composer, "COALESCE(FIRST_VALUE(%s) OVER (%sORDER BY " PLACE "), %s)", value,
            compose_partition(&composer, groups, run), plain_column(&composer, field));
    }
    g_autoptr(GString) columns = g_string_new(NULL);
    for (size_t i = 0; i < pipeline->schema->n_fields; i++)
        g_string_append_printf(columns, "%s%s%s%s", i ? ", " : "", values[i] ? values[i] : "",
                               values[i] ? " AS " : "",
                               roux_pipeline_name(pipeline, pipeline->schema->fields[i].name));
    roux_pipeline_add_layer(pipeline, runs->str, "", false);
    roux_pipeline_add_layer(pipeline, g_string_append(columns, roux_pipeline_traces(pipeline))->str,
                            "", true);
    roux_pipeline_tell(pipeline, NULL);
    return check_width(pipeline, err);
}

static const RouxOptionSpec drop_empty_options[] = {{"all", ROUX_OPTION_BOOLEAN, false}, {0}};
static const RouxOptionSpec dedupe_options[] = {{"order_by", ROUX_OPTION_TEXTS, false}, {0}};
static const RouxOptionSpec fill_down_options[] = {
    {"order_by", ROUX_OPTION_TEXTS, false}, {"by", ROUX_OPTION_TEXTS, false}, {0}};

const RouxStepType roux_row_steps[] = {
    {"drop_empty", "{ \"id\" }", ROUX_TAKES_ANY, drop_empty_options, .perform = drop_empty},
    {"dedupe", "{ \"id\", order_by = \"updated_at DESC\" }", ROUX_TAKES_ANY, dedupe_options,
     .perform = dedupe},
    {"fill_down", "{ \"region\" }", ROUX_TAKES_SOME, fill_down_options, .perform = fill_down},
    {0},
};
