/* The expressions and predicates of transforms. */
#include <string.h>

#include "base/calendar.h"
#include "notebook/chart_spec.h"

#define STRING "(?:'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\")"
/* datum.NAME or datum["NAME"], outside any string. Its one group is the name. */
#define FIELD "(?<![\\w.])datum(?|\\.([\\w$]++)|\\['([^'\\\\]+)'\\]|\\[\"([^\"\\\\]+)\"\\])"
#define SKIP_STRINGS STRING "(*SKIP)(*FAIL)|"

static bool is_time(const char *text)
{
    RouxValue time;
    return text && roux_time_parse(text, strlen(text), &time);
}

static gboolean append_comparison(const GMatchInfo *match, GString *out, void *data)
{
    enum { WHOLE, REFERENCE, NAME, OPERATOR, TEXT };
    const RouxChartFields *fields = data;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    if (is_time(parts[TEXT]) &&
        roux_chart_word_in(roux_chart_text(fields->types, parts[NAME]), "temporal"))
        g_string_append_printf(out, "(isValid(%s) ? toDate(%s) : NaN) %s toDate('%s')",
                               parts[REFERENCE], parts[REFERENCE], parts[OPERATOR], parts[TEXT]);
    else
        g_string_append(out, parts[WHOLE]);
    return false;
}

/* Vega-Lite makes a number of a time that is drawn, before any filter, so that datum.day >=
 * '2026-01-01' would hold for no row. Both sides are made times instead. */
static void compare_as_times(const RouxChartFields *fields, json_t *expression)
{
    g_autoptr(GRegex) comparison = g_regex_new(
        SKIP_STRINGS "(" FIELD ")\\s*([<>]=?|[!=]==?)\\s*['\"]([^'\"]+)['\"]", 0, 0, NULL);
    g_autofree char *text = g_regex_replace_eval(comparison, json_string_value(expression), -1, 0,
                                                 0, append_comparison, (void *)fields, NULL);
    json_string_set(expression, text);
}

bool roux_chart_check_expression(RouxChartCheck *check, const RouxChartFields *fields,
                                 json_t *expression, bool *is_number)
{
    g_autoptr(GRegex) field = g_regex_new(SKIP_STRINGS FIELD, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *text = json_string_value(expression);
    g_autofree char *rest = g_regex_replace_literal(field, text, -1, 0, "", 0, NULL);
    *is_number = rest && !rest[strspn(rest, "+-*/%(). 0123456789")];
    for (g_regex_match(field, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (!roux_chart_require_field(check, fields, expression, name))
            return false;
        *is_number &= roux_chart_word_in(roux_chart_text(fields->types, name), "quantitative");
    }
    compare_as_times(fields, expression);
    return true;
}

/* Turns {"field": "day", "gte": "2026-01-01"} into expressions, for compare_as_times. */
static void spell_out_times(const RouxChartFields *fields, json_t *predicate)
{
    static const struct {
        const char *key, *connective, *first_operator, *later_operator;
    } tests[] = {{"equal", "and", "==", ""}, {"lt", "and", "<", ""},   {"lte", "and", "<=", ""},
                 {"gt", "and", ">", ""},     {"gte", "and", ">=", ""}, {"range", "and", ">=", "<="},
                 {"oneOf", "or", "==", "=="}};
    const json_t *field = json_object_get(predicate, "field");
    if (json_object_size(predicate) != 2 || !json_is_string(field) ||
        !roux_chart_word_in(roux_chart_type_of(fields, field), "temporal"))
        return;
    g_autofree char *name = roux_chart_unescape(json_string_value(field));
    for (size_t t = 0; t < G_N_ELEMENTS(tests); t++) {
        json_t *given = json_object_get(predicate, tests[t].key), *operand;
        g_autoptr(json_t) operands =
            json_is_array(given) ? json_incref(given) : json_pack("[O*]", given);
        g_autoptr(json_t) expressions = json_array();
        size_t i;
        json_array_foreach (operands, i, operand)
            if (is_time(json_string_value(operand)) && !strchr(name, '"'))
                json_array_append_new(
                    expressions, json_sprintf("datum[\"%s\"] %s '%s'", name,
                                              i ? tests[t].later_operator : tests[t].first_operator,
                                              json_string_value(operand)));
        if (i > 0 && json_array_size(expressions) == i) {
            json_object_clear(predicate);
            json_object_set(predicate, tests[t].connective, expressions);
        }
    }
}

bool roux_chart_check_predicate(RouxChartCheck *check, const RouxChartFields *fields, json_t *part)
{
    static const char *const connectives[] = {"and", "or", "not"};
    bool is_number;
    if (!part)
        return true;
    if (json_is_string(part))
        return roux_chart_check_expression(check, fields, part, &is_number);
    if (!roux_chart_resolve(check, fields, json_object_get(part, "field")))
        return false;
    spell_out_times(fields, part);
    for (size_t i = 0; i < json_array_size(part); i++)
        if (!roux_chart_check_predicate(check, fields, json_array_get(part, i)))
            return false;
    for (size_t i = 0; i < G_N_ELEMENTS(connectives); i++)
        if (!roux_chart_check_predicate(check, fields, json_object_get(part, connectives[i])))
            return false;
    return true;
}
