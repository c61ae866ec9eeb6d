/* The views of a spec, which nest as layers, facets and rows of charts, and their encodings. */
#include <string.h>

#include "base/suggest.h"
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

static void fill_type(const Scope *scope, json_t *definition)
{
    const char *type = roux_chart_type_of(&scope->fields, names_of(scope, definition));
    if (json_object_get(definition, "aggregate"))
        type = roux_chart_type_after(roux_chart_text(definition, "aggregate"), type);
    if (type && !implies_type(definition))
        json_object_set_new(definition, "type", json_string(type));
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
                                json_t *definition)
{
    if (!definition || json_is_null(definition))
        return true;
    if (json_is_array(definition)) {
        for (size_t i = 0; i < json_array_size(definition); i++)
            if (!complete_definition(check, scope, channel, json_array_get(definition, i)))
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
        fill_type(scope, definition);
    fill_title(definition);
    return complete_definition(check, scope, channel, json_object_get(definition, "condition"));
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
        return "";
    return claims[0] > claims[1] ? "y" : "x";
}

static bool complete_encoding(RouxChartCheck *check, const Scope *scope, json_t *encoding)
{
    const char *channel;
    json_t *definition;
    json_object_foreach (encoding, channel, definition)
        if (!roux_chart_check_word(check, definition, "channel", channel, channels) ||
            !complete_definition(check, scope, channel, definition))
            return false;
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

/* Whether a definition lays its field's values out side by side, as they are. */
static bool is_discrete(const json_t *definition, bool by_default)
{
    const char *type = roux_chart_text(definition, "type");
    if (json_object_get(definition, "aggregate") || json_object_get(definition, "timeUnit") ||
        json_object_get(definition, "bin"))
        return false;
    return type ? roux_chart_word_in(type, "nominal ordinal") : by_default;
}

static void note_discrete_channels(Scope *scope, const char *mark, json_t *encoding)
{
    const char *bands =
        roux_chart_word_in(mark, "bar boxplot") ? band_channel(scope, encoding) : "";
    if (roux_chart_word_in(mark, "rect") && !json_object_get(encoding, "x2") &&
        !json_object_get(encoding, "y2"))
        bands = "x y";
    const char *channel;
    json_t *definition;
    json_object_foreach (encoding, channel, definition)
        if (is_discrete(definition, roux_chart_word_in(channel, DISCRETE_CHANNELS) ||
                                        roux_chart_word_in(channel, bands)))
            roux_chart_make_ordinal(&scope->fields, names_of(scope, definition));
}

/* A date that is a label in one channel or layer must be one in all: Vega-Lite would otherwise
 * read the whole column as times, and label the bars in milliseconds. */
static void note_discrete_fields(Scope *scope, const json_t *shared, const json_t *view)
{
    g_autoptr(json_t) encoding = merge_encodings(shared, json_object_get(view, "encoding"));
    const json_t *layers = json_object_get(view, "layer");
    for (size_t i = 0; i < json_array_size(layers); i++)
        if (!json_object_get(json_array_get(layers, i), "data"))
            note_discrete_fields(scope, encoding, json_array_get(layers, i));
    note_discrete_channels(scope, json_string_value(roux_chart_mark(view)), encoding);
}

static bool draws_something(const json_t *definition)
{
    return json_object_get(definition, "field") || json_is_array(definition);
}

static bool complete_unit(RouxChartCheck *check, const Scope *scope, json_t *view)
{
    json_t *own = json_object_get(view, "encoding");
    const json_t *name = roux_chart_mark(view);
    if (!json_is_string(name)) {
        roux_chart_refuse(check, view, "the chart has no mark");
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
    if (!complete_encoding(check, scope, encoding))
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

static bool complete_facet(RouxChartCheck *check, Scope *scope, json_t *facet)
{
    if (!facet)
        return true;
    bool is_grid = json_object_get(facet, "row") || json_object_get(facet, "column");
    g_autoptr(json_t) encoding = is_grid ? json_incref(facet) : json_pack("{sO}", "facet", facet);
    note_discrete_channels(scope, NULL, encoding);
    return !scope->fields.types || complete_encoding(check, scope, encoding);
}

static bool complete_view(RouxChartCheck *check, const Scope *outer, json_t *view);

static bool complete_parts(RouxChartCheck *check, Scope *scope, json_t *view)
{
    static const char *const lists[] = {"layer", "concat", "hconcat", "vconcat"};
    if (json_object_get(view, "spec")) {
        if (json_object_get(view, "repeat"))
            scope->repeat = json_object_get(view, "repeat");
        return complete_facet(check, scope, json_object_get(view, "facet")) &&
               complete_view(check, scope, json_object_get(view, "spec"));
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
    note_discrete_fields(&scope, outer->encoding, view);
    return complete_parts(check, &scope, view);
}

bool roux_chart_complete(RouxChartCheck *check, json_t *spec, const RouxBatch *rows)
{
    g_auto(RouxChartFields) fields = rows ? roux_chart_fields_of_rows(rows) : (RouxChartFields){0};
    check->datasets = json_object_get(spec, "datasets");
    return complete_view(check, &(Scope){.fields = fields}, spec);
}
