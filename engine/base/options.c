#include "base/options.h"

#include <string.h>

#include "base/suggest.h"
#include "base/type.h"

static const char *const kind_descriptions[] = {
    [ROUX_OPTION_TEXT] = "a text",
    [ROUX_OPTION_INTEGER] = "a whole number",
    [ROUX_OPTION_BOOLEAN] = "true or false",
    [ROUX_OPTION_TEXTS] = "a list of texts, such as { \"a\", \"b\" }",
    [ROUX_OPTION_LIST] = "a list, in braces",
    [ROUX_OPTION_TYPES] = "a table of columns and their types, such as { zip = \"text\" }",
    [ROUX_OPTION_SCALAR] = "a text, a number, true or false",
    [ROUX_OPTION_TABLE] = "a table, in braces",
};

const char *roux_options_text(const RouxOptions *options, const char *name, const char *fallback)
{
    const char *text = json_string_value(json_object_get(options, name));
    return text ? text : fallback;
}

int64_t roux_options_integer(const RouxOptions *options, const char *name, int64_t fallback)
{
    const json_t *value = json_object_get(options, name);
    return json_is_integer(value) ? json_integer_value(value) : fallback;
}

double roux_options_number(const RouxOptions *options, const char *name, double fallback)
{
    const json_t *value = json_object_get(options, name);
    return json_is_number(value) ? json_number_value(value) : fallback;
}

bool roux_options_boolean(const RouxOptions *options, const char *name, bool fallback)
{
    const json_t *value = json_object_get(options, name);
    return json_is_boolean(value) ? json_is_true(value) : fallback;
}

const char *roux_options_item(const RouxOptions *options, const char *name, size_t index)
{
    return json_string_value(json_array_get(json_object_get(options, name), index));
}

char *roux_options_json(const RouxOptions *options, const char *name)
{
    return json_dumps(json_object_get(options, name), JSON_COMPACT | JSON_ENCODE_ANY);
}

static bool is_text(const json_t *value)
{
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
}

static bool holds_only_texts(json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!is_text(json_array_get(value, i)))
            return false;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (!is_text(json_object_iter_value(at)))
            return false;
    return true;
}

static bool has_kind(json_t *value, RouxOptionKind kind)
{
    switch (kind) {
    case ROUX_OPTION_TEXT:
        return is_text(value);
    case ROUX_OPTION_INTEGER:
        return json_is_integer(value);
    case ROUX_OPTION_BOOLEAN:
        return json_is_boolean(value);
    case ROUX_OPTION_TEXTS:
        return json_is_array(value) && holds_only_texts(value);
    case ROUX_OPTION_LIST:
        return json_is_array(value);
    case ROUX_OPTION_TYPES:
        return json_is_object(value) && holds_only_texts(value);
    case ROUX_OPTION_SCALAR:
        return !json_is_array(value) && !json_is_object(value);
    case ROUX_OPTION_TABLE:
        return json_is_array(value) || json_is_object(value);
    }
    return false;
}

/* The value as its kind spells it, where Lua has more than one way; otherwise NULL. */
static json_t *respell(json_t *value, RouxOptionKind kind)
{
    if (kind == ROUX_OPTION_TEXTS && json_is_string(value))
        return json_pack("[O]", value);
    if (kind == ROUX_OPTION_TYPES && json_is_array(value) && json_array_size(value) == 0)
        return json_object();
    double real = json_real_value(value);
    if (kind == ROUX_OPTION_INTEGER && json_is_real(value) && ABS(real) < 0x1p53 &&
        real == (double)(json_int_t)real)
        return json_integer((json_int_t)real);
    return NULL;
}

bool roux_options_check_types(json_t *types, RouxError **err)
{
    RouxType type;
    for (void *at = json_object_iter(types); at; at = json_object_iter_next(types, at))
        if (!roux_type_parse(json_string_value(json_object_iter_value(at)), &type, err))
            return roux_error_wrap(err, "column \"%s\"", json_object_iter_key(at));
    return true;
}

static bool check_option(json_t *options, const RouxOptionSpec *spec, RouxError **err)
{
    json_t *value = json_object_get(options, spec->name);
    if (!value && spec->required) {
        roux_error_set(err, ROUX_ERROR_USAGE, "option \"%s\" is missing", spec->name);
        return roux_error_hint(err, "Set it to %s.", kind_descriptions[spec->kind]);
    }
    if (!value)
        return true;
    json_t *respelt = respell(value, spec->kind);
    if (respelt)
        json_object_set_new(options, spec->name, value = respelt);
    if (!has_kind(value, spec->kind))
        return roux_error_set(err, ROUX_ERROR_USAGE, "option \"%s\" must be %s", spec->name,
                              kind_descriptions[spec->kind]);
    return spec->kind != ROUX_OPTION_TYPES || roux_options_check_types(value, err);
}

bool roux_options_check(json_t *options, const RouxOptionSpec *specs, const RouxOptionSpec *more,
                        const char **culprit, RouxError **err)
{
    const RouxOptionSpec *tables[] = {specs, more};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const RouxOptionSpec *spec = tables[i]; spec && spec->name; spec++)
            g_ptr_array_add(names, (char *)spec->name);

    /* A misspelt option comes first, since it is why a required one is missing. */
    for (void *at = json_object_iter(options); at; at = json_object_iter_next(options, at)) {
        *culprit = json_object_iter_key(at);
        if (!g_ptr_array_find_with_equal_func(names, *culprit, g_str_equal, NULL)) {
            roux_error_set(err, ROUX_ERROR_USAGE, "there is no option \"%s\"", *culprit);
            return roux_error_suggest(err, *culprit, (const char *const *)names->pdata, names->len);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const RouxOptionSpec *spec = tables[i]; spec && spec->name; spec++) {
            *culprit = spec->name;
            if (!check_option(options, spec, err))
                return false;
        }
    }
    *culprit = NULL;
    return true;
}

RouxSchema *roux_options_types(const RouxOptions *options, const char *name)
{
    json_t *types = json_object_get(options, name);
    if (!types)
        return NULL;
    RouxSchema *schema = roux_schema_new();
    for (void *at = json_object_iter(types); at; at = json_object_iter_next(types, at)) {
        RouxType type;
        if (roux_type_parse(json_string_value(json_object_iter_value(at)), &type, NULL))
            roux_schema_add(schema, json_object_iter_key(at), type);
    }
    return schema;
}
