/* Steps that put in values of the user's own: map and fill_empty. */
#include <stdlib.h>

#include "base/type.h"
#include "base/value.h"
#include "recipes/prepare/projection.h"

/* A scalar option as a value of `type`. Its bytes last as long as the pipeline. */
static bool read_value(const RouxProjection *projection, const json_t *json, RouxType type,
                       RouxValue *value, RouxError **err)
{
    roux_value_from_json(json, value);
    return roux_value_cast_into(value, type, projection->pipeline->strings, err);
}

static bool fail_for_column(const char *name, RouxError **err)
{
    roux_error_hint(err, "Give a value of the column's type, or change that first with step.cast.");
    return roux_error_wrap(err, "column \"%s\"", name);
}

/* fill_empty */

static bool apply_fill(const RouxOperation *operation, const RouxValue *operands,
                       G_GNUC_UNUSED GString *scratch, RouxValue *result,
                       G_GNUC_UNUSED RouxError **err)
{
    bool is_empty =
        operands[0].is_null || (operands[0].type.kind == ROUX_TEXT && !operands[0].text.length);
    *result = is_empty ? *(RouxValue *)operation->state : operands[0];
    return true;
}

static const char *compose_fill(const RouxOperation *operation, RouxComposer *composer,
                                const char *const *operands)
{
    return roux_compose(
        composer, "COALESCE(%s, %s)",
        roux_compose_unless_empty(composer, operands[0], operation->field.type.kind),
        roux_compose_value(composer, *(RouxValue *)operation->state));
}

static bool project_fill(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    static const RouxOperator fill = {apply_fill, compose_fill, true};
    for (size_t i = 0; i < step->n_items; i++) {
        long column = roux_projection_operand(projection, roux_step_item(step, i), true, err);
        if (column < 0)
            return false;
        RouxType type = roux_projection_type(projection, column);
        RouxValue value;
        if (!read_value(projection, json_object_get(step->options, "value"), type, &value, err))
            return fail_for_column(roux_step_item(step, i), err);
        RouxOperation *operation = roux_projection_compute(
            projection, (RouxComputation){NULL, type, &fill, column, type}, err);
        if (!operation)
            return false;
        operation->state = g_memdup2(&value, sizeof value);
        operation->free_state = g_free;
    }
    return true;
}

/* map */

typedef struct {
    RouxValue from, to;
} Entry;

typedef struct {
    enum { KEEP_OTHERS, REPLACE_OTHERS, REFUSE_OTHERS } others;
    RouxValue fallback;
    size_t n_entries;
    Entry entries[]; /* in the order of `from` */
} Map;

/* [[from, to], …], however Lua spelt the table: a list has the keys 1, 2, 3. */
static json_t *pairs_of(const RouxStep *step)
{
    json_t *values = json_object_get(step->options, "values"), *pairs = json_array(), *value;
    const char *key;
    size_t i;
    json_object_foreach (values, key, value)
        json_array_append_new(pairs, json_pack("[sO]", key, value));
    json_array_foreach (values, i, value)
        json_array_append_new(pairs, json_is_array(value)
                                         ? json_incref(value)
                                         : json_pack("[IO]", (json_int_t)i + 1, value));
    return pairs;
}

static bool check_map(const RouxStep *step, RouxError **err)
{
    g_autoptr(json_t) pairs = pairs_of(step);
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        RouxValue from, to;
        if (json_array_size(pair) != 2 || !roux_value_from_json(json_array_get(pair, 0), &from) ||
            !roux_value_from_json(json_array_get(pair, 1), &to) || from.is_null)
            return roux_step_misused(step, err,
                                     "\"values\" must map single values to single values");
    }
    return json_array_size(pairs) || roux_step_misused(step, err, "option \"values\" is empty");
}

static int compare_entries(const void *a, const void *b)
{
    return roux_value_compare(&((const Entry *)a)->from, &((const Entry *)b)->from);
}

static bool apply_map(const RouxOperation *operation, const RouxValue *operands,
                      G_GNUC_UNUSED GString *scratch, RouxValue *result, RouxError **err)
{
    const Map *map = operation->state;
    const Entry *entry = bsearch(&(Entry){.from = operands[0]}, map->entries, map->n_entries,
                                 sizeof *entry, compare_entries);
    if (entry || map->others != REFUSE_OTHERS) {
        *result = entry ? entry->to : map->others == KEEP_OTHERS ? operands[0] : map->fallback;
        return true;
    }
    g_autofree char *shown = roux_value_excerpt(&operands[0]);
    roux_error_set(err, ROUX_ERROR_DATA, "\"%s\" is not among the values", shown);
    return roux_error_hint(err, "Add it, or set \"default\".");
}

static const char *compose_map(const RouxOperation *operation, RouxComposer *composer,
                               const char *const *operands)
{
    const Map *map = operation->state;
    const char *key = roux_compose_comparable(composer, operands[0], operation->operand_type.kind);
    g_autoptr(GString) cases = g_string_new(NULL);
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; i < map->n_entries; i++) {
        const char *from = roux_compose_value(composer, map->entries[i].from);
        g_string_append_printf(cases, " WHEN %s THEN %s", from,
                               roux_compose_value(composer, map->entries[i].to));
        g_string_append_printf(keys, "%s%s", i ? ", " : "", from);
    }
    if (map->others == REFUSE_OTHERS)
        roux_compose_require(composer, operands[0],
                             roux_compose(composer, "%s IN (%s)", key, keys->str));
    const char *other =
        map->others == KEEP_OTHERS ? operands[0] : roux_compose_value(composer, map->fallback);
    return roux_compose_cast(composer,
                             roux_compose(composer,
                                          "CASE WHEN %s IS NOT NULL THEN CASE %s%s ELSE %s END END",
                                          operands[0], key, cases->str, other),
                             operation->field.type);
}

/* Whether the column could hold the value as the kind of thing that it is: 1 is no text. */
static bool suits(const json_t *json, RouxType type)
{
    RouxValue value;
    g_autoptr(GString) scratch = g_string_new(NULL);
    roux_value_from_json(json, &value);
    bool is_alike = json_is_null(json) || (json_is_boolean(json) && type.kind == ROUX_BOOLEAN) ||
                    (json_is_number(json) && roux_kind_is_number(type.kind)) ||
                    (json_is_string(json) && type.kind >= ROUX_TEXT);
    return is_alike && roux_value_cast(&value, type, scratch, &value, NULL);
}

/* The column's own type if the new values suit it, and else the one that holds them all. */
static RouxType result_type(const json_t *pairs, const json_t *fallback, RouxType own)
{
    RouxType widest = own;
    bool all_suit = true, any = false;
    for (size_t i = 0; i <= json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i),
                     *to = pair ? json_array_get(pair, 1) : fallback;
        RouxValue value;
        if (!to || !roux_value_from_json(to, &value) || value.is_null)
            continue;
        all_suit = all_suit && suits(to, own);
        widest = any ? roux_type_widen(widest, value.type) : value.type;
        any = true;
    }
    return all_suit ? own : widest;
}

static Map *make_map(const RouxProjection *projection, RouxType from, RouxType *to, RouxError **err)
{
    g_autoptr(json_t) pairs = pairs_of(projection->step);
    const json_t *fallback = json_object_get(projection->step->options, "default");
    size_t n = json_array_size(pairs);
    *to = result_type(pairs, fallback, from);
    g_autofree Map *map = g_malloc(sizeof *map + n * sizeof *map->entries);
    map->others = fallback                     ? REPLACE_OTHERS
                  : roux_type_equal(from, *to) ? KEEP_OTHERS
                                               : REFUSE_OTHERS;
    map->n_entries = n;
    if (!read_value(projection, fallback ? fallback : json_null(), *to, &map->fallback, err))
        return NULL;
    for (size_t i = 0; i < n; i++) {
        const json_t *pair = json_array_get(pairs, i);
        if (!read_value(projection, json_array_get(pair, 0), from, &map->entries[i].from, err) ||
            !read_value(projection, json_array_get(pair, 1), *to, &map->entries[i].to, err))
            return NULL;
    }
    qsort(map->entries, n, sizeof *map->entries, compare_entries);
    for (size_t i = 1; i < n; i++) {
        if (compare_entries(&map->entries[i - 1], &map->entries[i]) == 0) {
            roux_error_set(err, ROUX_ERROR_USAGE, "two keys of \"values\" are the same %s",
                           roux_type_name(from).text);
            return NULL;
        }
    }
    return g_steal_pointer(&map);
}

static bool project_map(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    static const RouxOperator look_up = {apply_map, compose_map, false};
    for (size_t i = 0; i < step->n_items; i++) {
        long column = roux_projection_operand(projection, roux_step_item(step, i), true, err);
        if (column < 0)
            return false;
        RouxType from = roux_projection_type(projection, column), to;
        g_autofree Map *map = make_map(projection, from, &to, err);
        if (!map)
            return fail_for_column(roux_step_item(step, i), err);
        RouxOperation *operation = roux_projection_compute(
            projection, (RouxComputation){NULL, to, &look_up, column, from}, err);
        if (!operation)
            return false;
        operation->state = g_steal_pointer(&map);
        operation->free_state = g_free;
    }
    return true;
}

static const RouxOptionSpec fill_options[] = {
    {"value", ROUX_OPTION_SCALAR, true}, {"as", ROUX_OPTION_TEXT, false}, {0}};
static const RouxOptionSpec map_options[] = {
    {"values", ROUX_OPTION_TABLE, true},
    {"default", ROUX_OPTION_SCALAR, false},
    {"as", ROUX_OPTION_TEXT, false},
    {0},
};

const RouxStepType roux_value_steps[] = {
    {"fill_empty", "{ \"quantity\", value = 0 }", ROUX_TAKES_SOME, fill_options,
     .project = project_fill},
    {"map", "{ \"size\", values = { S = \"small\", L = \"large\" } }", ROUX_TAKES_SOME, map_options,
     check_map, .project = project_map},
    {0},
};
