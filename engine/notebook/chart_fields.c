/* The fields that a chart's rows have, and the names by which a spec refers to them. */
#include <string.h>

#include "base/calendar.h"
#include "base/suggest.h"
#include "base/text.h"
#include "notebook/chart_spec.h"

bool roux_chart_refuse(RouxChartCheck *check, const json_t *culprit, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GString) printable = g_string_new(NULL);
    roux_append_printable(printable, message, strlen(message));
    check->culprit = culprit;
    return roux_error_set(check->err, ROUX_ERROR_USAGE, "%s", printable->str);
}

bool roux_chart_word_in(const char *word, const char *choices)
{
    for (const char *at = choices; word && *at; at += *at == ' ') {
        size_t length = strcspn(at, " ");
        if (strncmp(at, word, length) == 0 && !word[length])
            return true;
        at += length;
    }
    return false;
}

bool roux_chart_check_word(RouxChartCheck *check, const json_t *culprit, const char *what,
                           const char *word, const char *choices)
{
    if (roux_chart_word_in(word, choices))
        return true;
    g_auto(GStrv) words = g_strsplit(choices, " ", -1);
    roux_chart_refuse(check, culprit, "Vega-Lite has no %s \"%s\"", what, word);
    return roux_error_suggest(check->err, word, (const char *const *)words, g_strv_length(words));
}

static bool suggest_member(RouxError **err, const char *typed, const json_t *object)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)object, name, member)
        g_ptr_array_add(names, (char *)name);
    return roux_error_suggest(err, typed, (const char *const *)names->pdata, names->len);
}

/* SQLite has no type for dates, and gives them as text. */
static bool holds_only_times(const RouxColumn *column, size_t n_rows)
{
    bool has_any = false;
    for (size_t row = 0; row < n_rows; row++) {
        RouxValue value = roux_column_value(column, row), time;
        if (!value.is_null && !roux_time_parse(value.text.bytes, value.text.length, &time))
            return false;
        has_any |= !value.is_null;
    }
    return has_any;
}

static const char *type_of_column(const RouxColumn *column, size_t n_rows)
{
    RouxKind kind = column->type.kind;
    if (roux_kind_is_time(kind) || (kind == ROUX_TEXT && holds_only_times(column, n_rows)))
        return "temporal";
    return roux_kind_is_number(kind) ? "quantitative" : "nominal";
}

RouxChartFields roux_chart_fields_of_rows(const RouxBatch *rows)
{
    RouxChartFields fields = {json_object(), false};
    for (size_t i = 0; i < rows->schema->n_fields; i++) {
        const char *name = rows->schema->fields[i].name;
        const char *type = type_of_column(&rows->columns[i], rows->n_rows);
        json_object_set_new(fields.types, name,
                            json_object_get(fields.types, name) ? json_false() : json_string(type));
    }
    return fields;
}

/* The first value that is not null decides. */
static void note_value(RouxChartFields *fields, const char *name, const json_t *value)
{
    if (roux_chart_text(fields->types, name))
        return;
    RouxValue time;
    json_t *type = json_null();
    if (json_is_number(value))
        type = json_string("quantitative");
    else if (json_is_string(value) &&
             roux_time_parse(json_string_value(value), json_string_length(value), &time))
        type = json_string("temporal");
    else if (json_is_string(value) || json_is_boolean(value))
        type = json_string("nominal");
    json_object_set_new(fields->types, name, type);
}

static void note_values(RouxChartFields *fields, const json_t *values)
{
    size_t i;
    const char *name;
    json_t *row, *value;
    json_array_foreach (values, i, row) {
        if (!json_is_object(row))
            note_value(fields, "data", row);
        json_object_foreach (row, name, value)
            note_value(fields, name, value);
    }
    fields->is_open = json_array_size(values) == 0; /* CSV text, say, or a map */
}

bool roux_chart_fields_of_data(RouxChartCheck *check, const json_t *data, RouxChartFields *fields)
{
    json_decref(fields->types);
    *fields = (RouxChartFields){json_object(), false};
    const json_t *values = json_object_get(data, "values");
    const json_t *sequence = json_object_get(data, "sequence");
    const char *name = roux_chart_text(data, "name");
    if (!json_is_object(data) && !json_is_null(data)) {
        roux_chart_refuse(check, data, "\"data\" is not an object");
        return roux_error_hint(check->err, "Name a cell on the fence, as data=CELL.");
    }
    if (sequence) {
        const char *as = roux_chart_text(sequence, "as");
        json_object_set_new(fields->types, as ? as : "data", json_string("quantitative"));
        return true;
    }
    if (!values && name && !(values = json_object_get(check->datasets, name))) {
        roux_chart_refuse(check, data, "the spec's \"datasets\" have no \"%s\"", name);
        suggest_member(check->err, name, check->datasets);
        return roux_error_hint(check->err, "Name a cell on the fence, as data=CELL.");
    }
    note_values(fields, values);
    return true;
}

bool roux_chart_require_field(RouxChartCheck *check, const RouxChartFields *fields,
                              const json_t *culprit, const char *name)
{
    const json_t *type = json_object_get(fields->types, name);
    if (json_is_false(type)) {
        roux_chart_refuse(check, culprit, "the chart's data has two columns called \"%s\"", name);
        return roux_error_hint(check->err, "Rename one with AS.");
    }
    if (type || fields->is_open)
        return true;
    roux_chart_refuse(check, culprit, "the chart's data has no field \"%s\"", name);
    return suggest_member(check->err, name, fields->types);
}

char *roux_chart_unescape(const char *field)
{
    GString *name = g_string_new(NULL);
    for (const char *at = field; *at; at++) {
        at += *at == '\\' && at[1];
        g_string_append_c(name, *at);
    }
    return g_string_free(name, false);
}

/* Vega-Lite takes a field for a path, such as a.b or a["b"]. */
static void respell(json_t *field, const char *name)
{
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (strchr(".[]'\"", *at))
            g_string_append_c(escaped, '\\');
        g_string_append_c(escaped, *at);
    }
    json_string_set(field, escaped->str);
}

/* The field that is meant, as `fields` spells it. Case is ignored as a last resort, since
 * databases differ in what they do to a name. */
static const char *find_name(const RouxChartFields *fields, const char *typed)
{
    g_autofree char *plain = roux_chart_unescape(typed);
    void *entry = json_object_iter_at(fields->types, typed);
    if (entry || (entry = json_object_iter_at(fields->types, plain)))
        return json_object_iter_key(entry);
    const char *name;
    json_t *type;
    json_object_foreach (fields->types, name, type)
        if (!fields->is_open && g_ascii_strcasecmp(name, plain) == 0)
            return name;
    return NULL;
}

static bool resolve_one(RouxChartCheck *check, const RouxChartFields *fields, json_t *field)
{
    const char *typed = json_string_value(field), *name = find_name(fields, typed);
    if (!name) {
        g_autofree char *plain = roux_chart_unescape(typed);
        g_autofree char *root = g_strndup(typed, strcspn(typed, ".["));
        bool may_be_path = json_is_null(json_object_get(fields->types, root));
        return may_be_path || roux_chart_require_field(check, fields, field, plain);
    }
    if (strpbrk(name, "\\\n\r")) {
        roux_chart_refuse(check, field, "Vega-Lite cannot read a field called \"%s\"", name);
        return roux_error_hint(check->err, "Rename it with AS, with no backslash or line break.");
    }
    respell(field, name);
    return roux_chart_require_field(check, fields, field, name);
}

bool roux_chart_resolve(RouxChartCheck *check, const RouxChartFields *fields, json_t *names)
{
    size_t i;
    json_t *name;
    json_array_foreach (names, i, name)
        if (json_is_string(name) && !resolve_one(check, fields, name))
            return false;
    return !json_is_string(names) || resolve_one(check, fields, names);
}

const char *roux_chart_type_of(const RouxChartFields *fields, const json_t *names)
{
    if (json_is_string(names)) {
        const char *name = find_name(fields, json_string_value(names));
        return name ? roux_chart_text(fields->types, name) : NULL;
    }
    const char *shared = NULL;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *type = roux_chart_type_of(fields, json_array_get(names, i));
        if (i > 0 && g_strcmp0(type, shared) != 0)
            return NULL;
        shared = type;
    }
    return shared;
}

void roux_chart_make_ordinal(RouxChartFields *fields, const json_t *names)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        roux_chart_make_ordinal(fields, json_array_get(names, i));
    if (json_is_string(names) &&
        roux_chart_word_in(roux_chart_type_of(fields, names), "quantitative temporal"))
        json_object_set_new(fields->types, find_name(fields, json_string_value(names)),
                            json_string("ordinal"));
}

const char *roux_chart_type_after(const char *operation, const char *type)
{
    if (roux_chart_word_in(operation, "argmin argmax values"))
        return NULL;
    bool picks = roux_chart_word_in(operation, "min max lag lead first_value last_value nth_value");
    return picks ? type : "quantitative";
}
