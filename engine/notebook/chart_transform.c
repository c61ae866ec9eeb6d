/* Which fields each of Vega-Lite's transforms reads, and which it leaves. */
#include <string.h>

#include "notebook/chart_spec.h"

typedef struct {
    const char *key;
    const char *reads;      /* the members that name fields, beside "groupby" */
    const char *default_as; /* the names of its results */
    const char *type;       /* of its results; NULL: unknown */
} Kind;

/* In the order of recognition: "extent" is also an option of others. */
static const Kind kinds[] = {
    {"filter", "", "", NULL},
    {"calculate", "", "", NULL},
    {"aggregate", "", "", NULL},
    {"joinaggregate", "", "", NULL},
    {"window", "", "", NULL},
    {"bin", "field", "", "quantitative"},
    {"timeUnit", "field", "", "temporal"},
    {"stack", "stack", "", "quantitative"},
    {"fold", "fold", "key value", NULL},
    {"flatten", "flatten", "", NULL},
    {"pivot", "pivot value", "", NULL},
    {"lookup", "lookup", "", NULL},
    {"impute", "impute key", "", NULL},
    {"density", "density", "value density", "quantitative"},
    {"quantile", "quantile", "prob value", "quantitative"},
    {"regression", "regression on", "", "quantitative"},
    {"loess", "loess on", "", "quantitative"},
    {"sample", "", "", NULL},
    {"extent", "extent", "", NULL},
};

static void add_field(RouxChartFields *fields, const char *name, const char *type)
{
    if (name)
        json_object_set_new(fields->types, name, type ? json_string(type) : json_null());
}

static bool check_reads(RouxChartCheck *check, const RouxChartFields *fields, const Kind *kind,
                        json_t *transform)
{
    const char *key;
    json_t *member;
    json_object_foreach (transform, key, member) {
        if (roux_chart_word_in(key, "filter aggregate joinaggregate window sort") &&
            !roux_chart_check_predicate(check, fields, member))
            return false;
        if ((roux_chart_word_in(key, kind->reads) || strcmp(key, "groupby") == 0) &&
            !roux_chart_resolve(check, fields, member))
            return false;
    }
    return true;
}

/* Adds to `results` what a list of {"op", "field", "as"} makes of `fields`. */
static void add_operations(RouxChartFields *results, const RouxChartFields *fields,
                           const json_t *operations)
{
    size_t i;
    json_t *operation;
    json_array_foreach (operations, i, operation) {
        const char *type = roux_chart_type_of(fields, json_object_get(operation, "field"));
        const char *as = roux_chart_text(operation, "as");
        add_field(results, as, roux_chart_type_after(roux_chart_text(operation, "op"), type));
        results->is_open |= !as;
    }
}

static void aggregate(RouxChartFields *fields, const json_t *transform)
{
    g_auto(RouxChartFields) before = *fields;
    *fields = (RouxChartFields){json_object(), false};
    size_t i;
    json_t *group;
    json_array_foreach (json_object_get(transform, "groupby"), i, group) {
        g_autofree char *name =
            json_is_string(group) ? roux_chart_unescape(json_string_value(group)) : NULL;
        add_field(fields, name, roux_chart_type_of(&before, group));
    }
    add_operations(fields, &before, json_object_get(transform, "aggregate"));
}

static void add_results(RouxChartFields *fields, const Kind *kind, const json_t *transform)
{
    const json_t *as = json_object_get(transform, "as");
    g_auto(GStrv) defaults = g_strsplit(kind->default_as, " ", -1);
    if (json_is_string(as)) {
        g_autofree char *end = g_strconcat(json_string_value(as), "_end", NULL);
        add_field(fields, json_string_value(as), kind->type);
        add_field(fields, kind->type ? end : NULL, kind->type);
    }
    g_autofree char *folded =
        g_strdup(roux_chart_type_of(fields, json_object_get(transform, "fold")));
    for (size_t i = 0; i < (as ? json_array_size(as) : g_strv_length(defaults)); i++)
        add_field(fields, as ? json_string_value(json_array_get(as, i)) : defaults[i],
                  i == 1 && folded ? folded : kind->type);
}

static bool apply(RouxChartCheck *check, RouxChartFields *fields, const Kind *kind,
                  json_t *transform)
{
    json_t *subject = json_object_get(transform, kind->key);
    if (!check_reads(check, fields, kind, transform))
        return false;
    if (strcmp(kind->key, "calculate") == 0 && json_is_string(subject)) {
        bool is_number;
        if (!roux_chart_check_expression(check, fields, subject, &is_number))
            return false;
        add_field(fields, roux_chart_text(transform, "as"), is_number ? "quantitative" : NULL);
    } else if (strcmp(kind->key, "aggregate") == 0) {
        aggregate(fields, transform);
    } else if (roux_chart_word_in(kind->key, "joinaggregate window")) {
        add_operations(fields, fields, subject);
    } else {
        add_results(fields, kind, transform);
    }
    fields->is_open |= roux_chart_word_in(kind->key, "pivot lookup") ||
                       json_is_true(json_object_get(transform, "params"));
    return true;
}

static const Kind *kind_of(RouxChartCheck *check, json_t *transform)
{
    g_autoptr(GString) keys = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (json_object_get(transform, kinds[i].key))
            return &kinds[i];
        g_string_append_printf(keys, "%s%s", i ? " " : "", kinds[i].key);
    }
    const char *first = json_object_iter_key(json_object_iter(transform));
    roux_chart_check_word(check, json_object_get(transform, first ? first : ""), "transform",
                          first ? first : "", keys->str);
    return NULL;
}

bool roux_chart_transform(RouxChartCheck *check, json_t *transforms, RouxChartFields *fields)
{
    if (json_object_size(transforms) || json_is_string(transforms)) {
        roux_chart_refuse(check, transforms, "\"transform\" is not a list");
        return roux_error_hint(check->err, "Put it in [ and ], even if there is only one.");
    }
    size_t i;
    json_t *transform;
    json_array_foreach (transforms, i, transform) {
        const Kind *kind = kind_of(check, transform);
        if (!kind || !apply(check, fields, kind, transform))
            return false;
    }
    return true;
}
