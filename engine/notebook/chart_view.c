/* The views of a spec, which nest as layers, facets and rows of charts, and their encodings. */
#include <string.h>

#include "base/text.h"
#include "notebook/chart_spec.h"

static const char marks[] = "bar line area point circle square tick rect rule text arc trail "
                            "boxplot errorbar errorband geoshape";
static const char types[] = "quantitative nominal ordinal temporal geojson";
static const char aggregates[] =
    "count sum mean median min max distinct average valid missing product variance variancep "
    "stdev stdevp stderr q1 q3 ci0 ci1 argmin argmax values exponential exponentialb";
#define SECOND_CHANNELS "x2 y2 theta2 radius2 latitude2 longitude2 xError xError2 yError yError2"
#define DISCRETE_CHANNELS "row column facet shape strokeDash xOffset yOffset"
static const char channels[] =
    "x y color size opacity text tooltip order detail theta radius fill "
    "stroke fillOpacity strokeOpacity strokeWidth angle latitude "
    "longitude key href description time " DISCRETE_CHANNELS " " SECOND_CHANNELS;

/* What a view has from those around it. */
typedef struct {
    RouxChartFields fields;
    const json_t *encoding; /* that layers share */
    json_t *repeat;
} Scope;

static json_t *repeated_names(const Scope *scope, const json_t *field)
{
    const char *direction = roux_chart_text(field, "repeat");
    if (!direction)
        return NULL;
    return json_is_array(scope->repeat) ? scope->repeat : json_object_get(scope->repeat, direction);
}

/* The name, or under "repeat" the list of names, that a definition draws. */
static json_t *names_of(const Scope *scope, const json_t *definition)
{
    json_t *field = json_object_get(definition, "field");
    return json_is_object(field) ? repeated_names(scope, field) : field;
}

/* Whether Vega-Lite works out a type of its own, rather than taking the field for nominal. */
static bool implies_type(const json_t *definition)
{
    const json_t *bin = json_object_get(definition, "bin");
    return json_object_get(definition, "type") || json_object_get(definition, "timeUnit") ||
           (bin && !json_is_false(bin) && !json_is_null(bin)) ||
           json_is_array(json_object_get(definition, "sort")) ||
           json_object_get(json_object_get(definition, "scale"), "type");
}

static void fill_type(const Scope *scope, json_t *definition, bool is_discrete)
{
    const char *type = roux_chart_type_of(&scope->fields, names_of(scope, definition));
    if (json_object_get(definition, "aggregate"))
        type = roux_chart_type_after(roux_chart_text(definition, "aggregate"), type);
    if (!type || implies_type(definition))
        return;
    bool is_ordinal = is_discrete && strcmp(type, "nominal") != 0;
    json_object_set_new(definition, "type", json_string(is_ordinal ? "ordinal" : type));
}

/* The default title would show the backslashes. */
static void fill_title(json_t *definition)
{
    const char *field = roux_chart_text(definition, "field");
    const char *aggregate = roux_chart_text(definition, "aggregate");
    if (!field || !strchr(field, '\\') || json_object_get(definition, "title"))
        return;
    g_autofree char *name = roux_chart_unescape(field);
    json_object_set_new(
        definition, "title",
        aggregate && *aggregate
            ? json_sprintf("%c%s of %s", g_ascii_toupper(*aggregate), aggregate + 1, name)
            : json_string(name));
}

static bool check_member(RouxChartCheck *check, const json_t *object, const char *key,
                         const char *choices)
{
    const char *word = roux_chart_text(object, key);
    return !word || roux_chart_check_word(check, json_object_get(object, key), key, word, choices);
}

/* Vega-Lite gains members often, so only one that is near to a known one counts as a slip. */
static bool check_spelling(RouxChartCheck *check, json_t *object, const char *known)
{
    g_auto(GStrv) words = g_strsplit(known, " ", -1);
    const char *key;
    json_t *member;
    json_object_foreach (object, key, member)
        if (roux_nearest_name(key, (const char *const *)words, g_strv_length(words)) &&
            !roux_chart_check_word(check, member, "property", key, known))
            return false;
    return true;
}

static bool complete_definition(RouxChartCheck *check, const Scope *scope, const char *channel,
                                json_t *definition, bool is_discrete)
{
    if (!definition || json_is_null(definition))
        return true;
    if (json_is_array(definition)) {
        for (size_t i = 0; i < json_array_size(definition); i++)
            if (!complete_definition(check, scope, channel, json_array_get(definition, i), false))
                return false;
        return true;
    }
    if (!json_is_object(definition)) {
        roux_chart_refuse(check, definition, "the encoding of \"%s\" is not an object", channel);
        return roux_error_hint(check->err, "Write \"%s\": {\"field\": \"COLUMN\"}.", channel);
    }
    json_t *sort_field = json_object_get(json_object_get(definition, "sort"), "field");
    if (!check_spelling(check, definition, "field type aggregate timeUnit title") ||
        !check_member(check, definition, "type", types) ||
        !check_member(check, definition, "aggregate", aggregates) ||
        !roux_chart_resolve(check, &scope->fields, sort_field))
        return false;
    bool counts_rows = g_strcmp0(roux_chart_text(definition, "aggregate"), "count") == 0 &&
                       g_strcmp0(roux_chart_text(definition, "field"), "*") == 0;
    if (!counts_rows && !roux_chart_resolve(check, &scope->fields, names_of(scope, definition)))
        return false;
    if (!roux_chart_word_in(channel, SECOND_CHANNELS))
        fill_type(scope, definition, is_discrete);
    fill_title(definition);
    return complete_definition(check, scope, channel, json_object_get(definition, "condition"),
                               false);
}

/* The axis along which bars stand side by side, which wants bands even for years and dates. */
static const char *band_channel(const Scope *scope, const json_t *encoding)
{
    int claims[2]; /* of x and y to be the bars' length */
    for (size_t i = 0; i < 2; i++) {
        const json_t *definition = json_object_get(encoding, i ? "y" : "x");
        const char *type = roux_chart_text(definition, "type");
        if (!type && !json_object_get(definition, "bin") &&
            !json_object_get(definition, "timeUnit"))
            type = roux_chart_type_of(&scope->fields, names_of(scope, definition));
        if (json_object_get(encoding, i ? "y2" : "x2"))
            claims[i] = 3;
        else if (json_object_get(definition, "aggregate"))
            claims[i] = 2;
        else
            claims[i] = g_strcmp0(type, "quantitative") == 0;
    }
    if (claims[0] == claims[1] && claims[0] != 1)
        return NULL;
    return claims[0] > claims[1] ? "y" : "x";
}

static bool complete_encoding(RouxChartCheck *check, const Scope *scope, const char *mark,
                              json_t *encoding)
{
    bool has_bands = roux_chart_word_in(mark, "bar boxplot");
    const char *bands = has_bands ? band_channel(scope, encoding) : NULL;
    if (g_strcmp0(mark, "rect") == 0 && !json_object_get(encoding, "x2") &&
        !json_object_get(encoding, "y2"))
        bands = "x y";
    const char *channel;
    json_t *definition;
    json_object_foreach (encoding, channel, definition) {
        bool is_discrete = roux_chart_word_in(channel, DISCRETE_CHANNELS) ||
                           (bands && roux_chart_word_in(channel, bands));
        if (!roux_chart_check_word(check, definition, "channel", channel, channels) ||
            !complete_definition(check, scope, channel, definition, is_discrete))
            return false;
    }
    return true;
}

/* A layer's own encoding over the shared one. Each layer gets a copy to complete, since a shared
 * field may mean something else in each. */
static json_t *merge_encodings(const json_t *shared, json_t *own)
{
    json_t *merged = json_is_object(own) ? json_copy(own) : json_object();
    const char *channel;
    json_t *inherited;
    json_object_foreach ((json_t *)shared, channel, inherited) {
        json_t *definition = json_object_get(own, channel);
        if (definition && !json_object_get(definition, "field"))
            continue;
        json_t *both = json_copy(inherited);
        if (definition && json_object_update(both, definition) != 0)
            json_decref(both);
        else
            json_object_set_new(merged, channel, both);
    }
    return merged;
}

static bool draws_something(const json_t *definition)
{
    return json_object_get(definition, "field") || json_is_array(definition);
}

static bool complete_unit(RouxChartCheck *check, const Scope *scope, json_t *view)
{
    json_t *mark = json_object_get(view, "mark"), *own = json_object_get(view, "encoding");
    json_t *name = json_is_object(mark) ? json_object_get(mark, "type") : mark;
    if (!json_is_string(name)) {
        roux_chart_refuse(check, mark ? mark : view, "the chart has no mark");
        return roux_error_hint(check->err,
                               "Add \"mark\": \"bar\", \"line\", \"point\" or another.");
    }
    if (!roux_chart_check_word(check, name, "mark", json_string_value(name), marks))
        return false;
    if (!scope->fields.types) {
        roux_chart_refuse(check, NULL, "the chart has no data");
        return roux_error_hint(check->err, "Name a cell on the fence, as data=CELL.");
    }
    g_autoptr(json_t) encoding = merge_encodings(scope->encoding, own);
    if (!complete_encoding(check, scope, json_string_value(name), encoding))
        return false;
    const char *channel;
    json_t *definition;
    void *next;
    json_object_foreach_safe (encoding, next, channel, definition)
        if (!json_object_get(own, channel) && !draws_something(definition))
            json_object_del(encoding, channel);
    json_object_set(view, "encoding", encoding);
    return true;
}

static bool complete_facet(RouxChartCheck *check, const Scope *scope, json_t *facet)
{
    if (json_object_get(facet, "row") || json_object_get(facet, "column"))
        return complete_encoding(check, scope, NULL, facet);
    return complete_definition(check, scope, "facet", facet, true);
}

static bool complete_view(RouxChartCheck *check, const Scope *outer, json_t *view);

static bool complete_parts(RouxChartCheck *check, Scope *scope, json_t *view)
{
    static const char *const lists[] = {"layer", "concat", "hconcat", "vconcat"};
    if (json_object_get(view, "spec")) {
        if (json_object_get(view, "repeat"))
            scope->repeat = json_object_get(view, "repeat");
        return complete_view(check, scope, json_object_get(view, "spec")) &&
               complete_facet(check, scope, json_object_get(view, "facet"));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        json_t *parts = json_object_get(view, lists[i]);
        if (json_array_size(parts) == 0)
            continue;
        g_autoptr(json_t) shared =
            merge_encodings(scope->encoding, json_object_get(view, "encoding"));
        Scope inner = {scope->fields, shared, scope->repeat};
        for (size_t part = 0; part < json_array_size(parts); part++)
            if (!complete_view(check, &inner, json_array_get(parts, part)))
                return false;
        return true;
    }
    return complete_unit(check, scope, view);
}

static bool complete_view(RouxChartCheck *check, const Scope *outer, json_t *view)
{
    g_auto(RouxChartFields) fields = {json_copy(outer->fields.types), outer->fields.is_open};
    const json_t *data = json_object_get(view, "data");
    if (!check_spelling(check, view, "mark encoding transform layer title width height") ||
        (data && !roux_chart_fields_of_data(check, data, &fields)))
        return false;
    if (fields.types && !roux_chart_transform(check, json_object_get(view, "transform"), &fields))
        return false;
    Scope scope = {fields, outer->encoding, outer->repeat};
    return complete_parts(check, &scope, view);
}

bool roux_chart_complete(RouxChartCheck *check, json_t *spec, const RouxBatch *rows)
{
    g_auto(RouxChartFields) fields = rows ? roux_chart_fields_of_rows(rows) : (RouxChartFields){0};
    check->datasets = json_object_get(spec, "datasets");
    return complete_view(check, &(Scope){.fields = fields}, spec);
}
