/* Values typed on the command line, for --var and --option. */
#include <string.h>

#include "base/number.h"
#include "flow/internal.h"

static json_t *parse_as(json_type type, const char *text, const char **expected)
{
    int64_t integer;
    double real;
    switch (type) {
    case JSON_INTEGER:
        *expected = "a whole number";
        return roux_integer_parse(text, strlen(text), &integer) ? json_integer(integer) : NULL;
    case JSON_REAL:
        *expected = "a number";
        return roux_double_parse(text, strlen(text), &real) ? json_real(real) : NULL;
    case JSON_TRUE:
    case JSON_FALSE:
        *expected = "true or false";
        return g_str_equal(text, "true")    ? json_true()
               : g_str_equal(text, "false") ? json_false()
                                            : NULL;
    case JSON_ARRAY:
    case JSON_OBJECT:
        *expected = "a list or table in JSON, such as [\"a\", \"b\"] or {\"a\": \"b\"}";
        return json_loads(text, 0, NULL);
    default:
        *expected = "UTF-8 text";
        return json_string(text);
    }
}

static json_t *parse(json_type type, const char *text, RouxError **err)
{
    const char *expected;
    json_t *value = parse_as(type, text, &expected);
    if (!value)
        roux_error_set(err, ROUX_ERROR_USAGE, "the value must be %s", expected);
    return value;
}

json_t *roux_argument_like(const json_t *model, const char *text, RouxError **err)
{
    return parse(json_typeof(model), text, err);
}

/* The member of that name, which is `empty` if there was none. Consumes `empty`. */
static json_t *member(json_t *object, const char *name, json_t *empty)
{
    if (!json_object_get(object, name))
        json_object_set(object, name, empty);
    json_decref(empty);
    return json_object_get(object, name);
}

static json_type type_of_option(RouxOptionKind kind, const char *text)
{
    if (kind == ROUX_OPTION_INTEGER)
        return JSON_INTEGER;
    if (kind == ROUX_OPTION_BOOLEAN)
        return JSON_TRUE;
    bool is_list = kind == ROUX_OPTION_TEXTS && g_str_has_prefix(text, "[\"");
    return is_list || kind == ROUX_OPTION_TYPES ? JSON_ARRAY : JSON_STRING;
}

bool roux_argument_set_option(json_t *options, const RouxOptionSpec *specs, const char *argument,
                              RouxError **err)
{
    const char *equals = strchr(argument, '=');
    if (!equals) {
        roux_error_set(err, ROUX_ERROR_USAGE, "--option %s has no value", argument);
        return roux_error_hint(err, "Write it as in --option encoding=cp1252.");
    }
    g_autofree char *name = g_strndup(argument, (size_t)(equals - argument));
    char *column = strchr(name, '.');
    if (column)
        *column++ = '\0';
    while (specs->name && !g_str_equal(specs->name, name))
        specs++;
    RouxOptionKind kind = specs->name && !column ? specs->kind : ROUX_OPTION_TEXT;
    json_t *value = parse(type_of_option(kind, equals + 1), equals + 1, err);
    if (!value) {
        if (kind == ROUX_OPTION_TYPES)
            roux_error_hint(err, "Or give one column at a time: --option %s.zip=text", name);
        return roux_error_wrap(err, "--option %s", name);
    }
    if (column)
        json_object_set_new(member(options, name, json_object()), column, value);
    else if (kind == ROUX_OPTION_TEXTS && json_is_string(value))
        json_array_append_new(member(options, name, json_array()), value);
    else
        json_object_set_new(options, name, value);
    return true;
}
