#include "notebook/chart.h"

#include <math.h>
#include <string.h>

#include "base/render.h"
#include "base/text.h"
#include "base/type.h"
#include "notebook/chart_spec.h"

/* The page's own policy stops a fetch in any case. This says so, where the chart would be blank. */
static bool check_offline(RouxChartCheck *check, const char *name, json_t *part)
{
    const char *text = json_string_value(part);
    if (roux_chart_word_in(name, "mark type") && g_strcmp0(text, "image") == 0) {
        roux_chart_refuse(check, part, "an \"image\" mark would fetch its pictures");
        return roux_error_hint(check->err, "A chart loads nothing. Use another mark.");
    }
    if (text && g_ascii_strncasecmp(text, "url(", 4) == 0) {
        roux_chart_refuse(check, part, "the url() in \"%s\" would be fetched", name);
        return roux_error_hint(check->err, "A chart loads nothing. Remove it.");
    }
    for (size_t i = 0; i < json_array_size(part); i++)
        if (!check_offline(check, name, json_array_get(part, i)))
            return false;
    const char *key;
    json_t *member;
    json_object_foreach (part, key, member) {
        if (strcmp(key, "url") == 0) {
            roux_chart_refuse(check, member, "\"%s.url\" would be fetched", name);
            return roux_error_hint(check->err, "A chart loads nothing. Read the rows in a cell, "
                                               "and name it on the fence, as data=CELL.");
        }
        bool holds_data = roux_chart_word_in(key, "values datasets parse usermeta") ||
                          (strcmp(name, "params") == 0 && strcmp(key, "value") == 0);
        if (!holds_data && !check_offline(check, key, member))
            return false;
    }
    return true;
}

/* A "data" with nothing but a name is Vega-Lite's way to leave the rows for later. */
static bool make_room_for_rows(RouxChartCheck *check, json_t *spec)
{
    const json_t *own = json_object_get(spec, "data");
    const char *name = json_object_size(own) == 1 ? roux_chart_text(own, "name") : NULL;
    if (own && (!name || json_object_get(json_object_get(spec, "datasets"), name))) {
        roux_chart_refuse(check, own, "the spec has \"data\" of its own, and is given rows too");
        return roux_error_hint(check->err, "Remove one. A layer may have its own \"data\".");
    }
    json_object_del(spec, "data");
    return true;
}

static bool check_size(const RouxBatch *data, RouxError **err)
{
    if (!data || data->n_rows <= ROUX_CHART_ROWS)
        return true;
    g_autofree char *limit = roux_count_text(ROUX_CHART_ROWS);
    roux_error_set(err, ROUX_ERROR_LIMIT, "a chart takes at most %s rows", limit);
    return roux_error_hint(err, "Aggregate or filter them in a SQL cell first.");
}

/* The chart shares `spec`, which is changed. */
static RouxResult *chart_of(RouxChartCheck *check, json_t *spec, const RouxBatch *data)
{
    if (!json_is_object(spec)) {
        roux_chart_refuse(check, NULL, "a chart's spec must be an object");
        roux_error_hint(check->err, "Start from {\"mark\": \"bar\", \"encoding\": {...}}.");
        return NULL;
    }
    if (!check_size(data, check->err) || !check_offline(check, "spec", spec) ||
        (data && !make_room_for_rows(check, spec)) || !roux_chart_complete(check, spec, data))
        return NULL;

    RouxResult *result = data ? roux_result_of_rows(data, check->err) : roux_result_new();
    if (result)
        result->chart = json_incref(spec);
    return result;
}

RouxResult *roux_chart_new(const json_t *spec, const RouxBatch *data, RouxError **err)
{
    g_autoptr(json_t) copy = json_deep_copy(spec);
    return chart_of(&(RouxChartCheck){.err = err}, copy, data);
}

/* The start of the next string in valid JSON. Moves `cursor` past it. */
static const char *next_string(const char **cursor)
{
    const char *start = strchr(*cursor, '"'), *at = start + 1;
    while (*at != '"')
        at += *at == '\\' ? 2 : 1;
    *cursor = at + 1;
    return start;
}

/* Jansson keeps no positions, but it keeps the order, so the keys and strings of the tree are
 * those of the text, one for one. A member's place is that of its key. */
static void find_places(GHashTable *places, json_t *part, const char **cursor)
{
    if (json_is_string(part))
        g_hash_table_insert(places, part, (char *)next_string(cursor));
    for (size_t i = 0; i < json_array_size(part); i++)
        find_places(places, json_array_get(part, i), cursor);
    const char *key;
    json_t *member;
    json_object_foreach (part, key, member) {
        g_hash_table_insert(places, member, (char *)next_string(cursor));
        find_places(places, member, cursor);
    }
}

static json_t *parse_spec(const RouxCell *cell, RouxError **err)
{
    json_error_t error;
    json_t *spec = json_loads(cell->source.text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &error);
    if (spec)
        return spec;
    g_autoptr(GString) reason = g_string_new(NULL);
    roux_append_printable(reason, error.text, strlen(error.text));
    roux_error_set(err, ROUX_ERROR_USAGE, "the spec is not JSON: %s", reason->str);
    if (json_error_code(&error) == json_error_invalid_syntax)
        roux_error_hint(err, "Put names and text in double quotes, and commas only between items.");
    roux_cell_blame(cell, error.position - 1, err);
    return NULL;
}

RouxResult *roux_chart_of_cell(const RouxCell *cell, const RouxBatch *data, RouxError **err)
{
    g_autoptr(json_t) spec = parse_spec(cell, err);
    if (!spec)
        return NULL;
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    const char *cursor = cell->source.text;
    find_places(places, spec, &cursor);

    RouxChartCheck check = {.err = err};
    RouxResult *result = chart_of(&check, spec, data);
    if (!result) {
        const char *place = g_hash_table_lookup(places, check.culprit);
        roux_cell_blame(cell, place ? place - cell->source.text : -1, err);
    }
    return result;
}

/* JSON has no NaN or infinity, and a scale no place for them, so they are hidden as NULLs. */
static uint8_t *finite_rows(const RouxColumn *column, size_t n_rows)
{
    uint8_t *valid = g_malloc0(n_rows / 8 + 1);
    for (size_t row = 0; row < n_rows; row++)
        if (roux_column_has_value(column, row) && isfinite(column->f64[row]))
            valid[row / 8] |= 1 << row % 8;
    return valid;
}

static void print_rows(GString *out, const RouxBatch *rows)
{
    size_t n = rows->schema->n_fields;
    g_autoptr(GPtrArray) bitmaps = g_ptr_array_new_with_free_func(g_free);
    g_autofree RouxColumn *columns = g_memdup2(rows->columns, n * sizeof *columns);
    for (size_t i = 0; i < n; i++) {
        if (columns[i].type.kind == ROUX_DOUBLE) {
            columns[i].valid = finite_rows(&columns[i], rows->n_rows);
            g_ptr_array_add(bitmaps, (uint8_t *)columns[i].valid);
        }
    }
    for (size_t row = 0; row < rows->n_rows; row++) {
        g_string_append(out, row ? ",\n" : "\n");
        roux_render_json_row(out, &(RouxBatch){rows->schema, rows->n_rows, columns}, row);
    }
}

void roux_chart_print_json(GString *out, const RouxResult *chart)
{
    g_autofree char *spec =
        json_dumps(chart->chart, JSON_COMPACT | JSON_REAL_PRECISION(ROUX_DOUBLE_DIGITS));
    g_string_append(out, spec);
    if (!chart->rows)
        return;
    g_string_truncate(out, out->len - strlen("}"));
    g_string_append(out, ",\"data\":{\"values\":[");
    print_rows(out, &chart->rows->batch);
    g_string_append(out, "]}}");
}
