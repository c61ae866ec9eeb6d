/* Steps on text that need no pattern. */
#include "recipes/prepare/text_steps.h"

#include <string.h>

#include "base/value.h"

#define TEXT_TYPE roux_type(ROUX_TEXT)

/* trim, lower and upper */

static const char spaces[] = " \t\r\n\u00a0\u202f\u2009";

static bool is_space(const char *character)
{
    return *character && g_utf8_strchr(spaces, -1, g_utf8_get_char(character));
}

RouxValue roux_text_trim(RouxValue text)
{
    const char *start = text.text.bytes, *end = start + text.text.length;
    while (start < end && is_space(start))
        start = g_utf8_next_char(start);
    while (start < end && is_space(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    return roux_value_text(start, (size_t)(end - start));
}

const char *roux_compose_trim(RouxComposer *composer, const char *text)
{
    return ROUX_CALL(composer, ROUX_FN_TRIM, text, roux_compose_text(composer, spaces));
}

static bool apply_trim(G_GNUC_UNUSED const RouxOperation *operation, const RouxValue *operands,
                       G_GNUC_UNUSED GString *scratch, RouxValue *result,
                       G_GNUC_UNUSED RouxError **err)
{
    *result = roux_text_trim(operands[0]);
    return true;
}

static const char *compose_trim(G_GNUC_UNUSED const RouxOperation *operation,
                                RouxComposer *composer, const char *const *operands)
{
    return roux_compose_trim(composer, operands[0]);
}

static bool apply_case(const RouxOperation *operation, const RouxValue *operands, GString *scratch,
                       RouxValue *result, G_GNUC_UNUSED RouxError **err)
{
    gunichar (*change)(gunichar) =
        operation->variant == ROUX_FN_LOWER ? g_unichar_tolower : g_unichar_toupper;
    const char *at = operands[0].text.bytes, *end = at + operands[0].text.length;
    for (; at < end; at = g_utf8_next_char(at))
        g_string_append_unichar(scratch, change(g_utf8_get_char(at)));
    *result = roux_value_text(scratch->str, scratch->len);
    return true;
}

static const char *compose_case(const RouxOperation *operation, RouxComposer *composer,
                                const char *const *operands)
{
    return ROUX_CALL(composer, (RouxFunction)operation->variant, operands[0]);
}

/* A column that is not text has no spaces and no case, so it stays as it is. */
static bool change_texts(const RouxStep *step, RouxProjection *projection, const RouxOperator *op,
                         size_t variant, RouxError **err)
{
    const RouxSchema *input = projection->pipeline->schema;
    size_t n = step->n_items ? step->n_items : input->n_fields;
    projection->computes = true;
    for (size_t i = 0; i < n; i++) {
        const char *name = step->n_items ? roux_step_item(step, i) : input->fields[i].name;
        long column = roux_projection_operand(projection, name, false, err);
        if (column < 0)
            return false;
        RouxType type = roux_projection_type(projection, column);
        RouxComputation change = {NULL, type, type.kind == ROUX_TEXT ? op : NULL, column, type};
        if (!change.op && !roux_step_text(step, "as"))
            continue;
        RouxOperation *operation = roux_projection_compute(projection, change, err);
        if (!operation)
            return false;
        operation->variant = variant;
    }
    return true;
}

static bool project_trim(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    static const RouxOperator trim = {apply_trim, compose_trim, false};
    return change_texts(step, projection, &trim, 0, err);
}

static const RouxOperator change_case = {apply_case, compose_case, false};

static bool project_lower(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    return change_texts(step, projection, &change_case, ROUX_FN_LOWER, err);
}

static bool project_upper(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    return change_texts(step, projection, &change_case, ROUX_FN_UPPER, err);
}

/* concat */

static const char *separator_of(const RouxOperation *operation)
{
    return roux_options_text(operation->step->options, "separator", "");
}

static bool apply_concat(const RouxOperation *operation, const RouxValue *operands,
                         GString *scratch, RouxValue *result, G_GNUC_UNUSED RouxError **err)
{
    bool is_null = true;
    for (size_t i = 0; i < operation->operands->len; i++) {
        if (operands[i].is_null)
            continue;
        g_string_append(scratch, is_null ? "" : separator_of(operation));
        g_string_append_len(scratch, operands[i].text.bytes, (gssize)operands[i].text.length);
        is_null = false;
    }
    *result = is_null ? roux_value_null(TEXT_TYPE) : roux_value_text(scratch->str, scratch->len);
    return true;
}

/* Each value gets the separator before it, and the first is then cut off. */
static const char *compose_concat(const RouxOperation *operation, RouxComposer *composer,
                                  const char *const *operands)
{
    enum { MAX_OPERANDS = 200 }; /* each nests the expression one level deeper */
    if (operation->operands->len > MAX_OPERANDS)
        return roux_compose_lack(composer);
    const char *separator = roux_compose_text(composer, separator_of(operation));
    g_autoptr(GString) joined = g_string_new(NULL);
    g_autoptr(GString) any = g_string_new(NULL);
    for (size_t i = 0; i < operation->operands->len; i++) {
        g_string_append_printf(joined, "%sCOALESCE(%s || %s, '')", i ? " || " : "", separator,
                               operands[i]);
        g_string_append_printf(any, "%s%s IS NOT NULL", i ? " OR " : "", operands[i]);
    }
    const char *all = roux_compose(composer, "CASE WHEN %s THEN %s END", any->str, joined->str);
    return roux_compose_slice(composer, all, g_utf8_strlen(separator_of(operation), -1) + 1,
                              ROUX_TO_THE_END);
}

static bool project_concat(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    static const RouxOperator concat = {apply_concat, compose_concat, true};
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(size_t));
    RouxComputation joined = {NULL, TEXT_TYPE, &concat, 0, TEXT_TYPE};
    for (size_t i = 0; i < step->n_items; i++) {
        joined.operand = roux_projection_operand(projection, roux_step_item(step, i), true, err);
        if (joined.operand < 0)
            return false;
        g_array_append_vals(columns, &(size_t){(size_t)joined.operand}, 1);
    }
    RouxOperation *operation = roux_projection_compute(projection, joined, err);
    if (operation)
        g_array_append_vals(g_array_set_size(operation->operands, 0), columns->data, columns->len);
    return operation != NULL;
}

/* split */

static bool is_last_part(const RouxOperation *operation)
{
    return !roux_options_item(operation->step->options, "into", operation->variant + 1);
}

static bool apply_split(const RouxOperation *operation, const RouxValue *operands,
                        G_GNUC_UNUSED GString *scratch, RouxValue *result,
                        G_GNUC_UNUSED RouxError **err)
{
    const char *separator = separator_of(operation);
    const char *start = operands[0].text.bytes, *end = start + operands[0].text.length;
    const char *found = memmem(start, (size_t)(end - start), separator, strlen(separator));
    for (size_t part = 0; part < operation->variant; part++) {
        if (!found) {
            *result = roux_value_null(TEXT_TYPE);
            return true;
        }
        start = found + strlen(separator);
        found = memmem(start, (size_t)(end - start), separator, strlen(separator));
    }
    *result =
        roux_value_text(start, (size_t)((found && !is_last_part(operation) ? found : end) - start));
    return true;
}

static const char *compose_split(const RouxOperation *operation, RouxComposer *composer,
                                 const char *const *operands)
{
    const char *separator = roux_compose_text(composer, separator_of(operation));
    long length = g_utf8_strlen(separator_of(operation), -1);
    const char *rest = operands[0];
    const char *found = ROUX_CALL(composer, ROUX_FN_POSITION, rest, separator);
    for (size_t part = 0; part < operation->variant; part++) {
        const char *after = ROUX_CALL(composer, ROUX_FN_SUBSTRING, rest,
                                      roux_compose(composer, "%s + %ld", found, length),
                                      ROUX_CALL(composer, ROUX_FN_LENGTH, rest));
        rest = roux_compose_let(
            composer, roux_compose(composer, "CASE WHEN %s > 0 THEN %s END", found, after));
        found = ROUX_CALL(composer, ROUX_FN_POSITION, rest, separator);
    }
    if (is_last_part(operation))
        return rest;
    const char *before =
        ROUX_CALL(composer, ROUX_FN_SUBSTRING, rest, "1", roux_compose(composer, "%s - 1", found));
    return roux_compose(composer, "CASE WHEN %s > 0 THEN %s ELSE %s END", found, before, rest);
}

static bool check_split(const RouxStep *step, RouxError **err)
{
    return roux_step_check_filled(step, "separator", err) &&
           roux_step_check_filled(step, "into", err);
}

static bool project_split(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    static const RouxOperator split = {apply_split, compose_split, false};
    RouxComputation part = {NULL, TEXT_TYPE, &split,
                            roux_projection_operand(projection, roux_step_item(step, 0), true, err),
                            TEXT_TYPE};
    for (size_t i = 0;
         part.operand >= 0 && (part.name = roux_options_item(step->options, "into", i)); i++) {
        RouxOperation *operation = roux_projection_compute(projection, part, err);
        if (!operation)
            return false;
        operation->variant = i;
    }
    return part.operand >= 0;
}

static const RouxOptionSpec as_option[] = {{"as", ROUX_OPTION_TEXT, false}, {0}};
static const RouxOptionSpec concat_options[] = {
    {"as", ROUX_OPTION_TEXT, true}, {"separator", ROUX_OPTION_TEXT, false}, {0}};
static const RouxOptionSpec split_options[] = {
    {"separator", ROUX_OPTION_TEXT, true}, {"into", ROUX_OPTION_TEXTS, true}, {0}};

const RouxStepType roux_text_steps[] = {
    {"trim", "{ \"name\" }", ROUX_TAKES_ANY, as_option, .project = project_trim},
    {"lower", "{ \"email\" }", ROUX_TAKES_SOME, as_option, .project = project_lower},
    {"upper", "{ \"country\" }", ROUX_TAKES_SOME, as_option, .project = project_upper},
    {"concat", "{ \"first\", \"last\", separator = \" \", as = \"name\" }", ROUX_TAKES_SEVERAL,
     concat_options, .project = project_concat},
    {"split", "{ \"name\", separator = \" \", into = { \"first\", \"last\" } }", ROUX_TAKES_ONE,
     split_options, check_split, project_split, .needs_spelling = roux_step_needs_text},
    {0},
};
