/* Steps that search text: extract and replace. */
#include <string.h>

#include "base/text.h"
#include "base/value.h"
#include "recipes/prepare/pattern.h"
#include "recipes/prepare/projection.h"

#define TEXT_TYPE roux_type(ROUX_TEXT)

static const char *pattern_of(const RouxStep *step)
{
    return roux_step_text(step, "pattern");
}

static bool fail_in_search(GError *error, RouxError **err)
{
    roux_error_take_glib(err, ROUX_ERROR_LIMIT, error);
    return roux_error_hint(err, "Avoid a repeat within a repeat, such as (a+)+, in the pattern.");
}

static const char *compose_pattern(const RouxOperation *operation, RouxComposer *composer,
                                   const char *text)
{
    RouxPortability portability = roux_pattern_portability(pattern_of(operation->step));
    if (portability == ROUX_PATTERN_NOT_PORTABLE)
        return roux_compose_lack(composer);
    if (portability == ROUX_PATTERN_PORTABLE_ON_ASCII)
        roux_compose_require(composer, text, ROUX_CALL(composer, ROUX_FN_IS_ASCII, text));
    return roux_compose_text(composer, pattern_of(operation->step));
}

static bool add_search(RouxProjection *projection, RouxComputation computation, size_t group,
                       RouxError **err)
{
    RouxOperation *operation =
        computation.operand < 0 ? NULL : roux_projection_compute(projection, computation, err);
    if (!operation)
        return false;
    operation->variant = group;
    operation->state = roux_pattern_compile(pattern_of(projection->step), NULL);
    operation->free_state = (GDestroyNotify)g_regex_unref;
    return true;
}

/* extract */

static bool is_optional(const RouxStep *step)
{
    return roux_options_boolean(step->options, "optional", false);
}

static bool apply_extract(const RouxOperation *operation, const RouxValue *operands,
                          G_GNUC_UNUSED GString *scratch, RouxValue *result, RouxError **err)
{
    const char *text = operands[0].text.bytes;
    size_t length = operands[0].text.length;
    g_autoptr(GMatchInfo) match = NULL;
    GError *error = NULL;
    int start = -1, end = -1;
    if (g_regex_match_full(operation->state, text, (gssize)length, 0, 0, &match, &error)) {
        g_match_info_fetch_pos(match, (int)operation->variant, &start, &end);
    } else if (error) {
        return fail_in_search(error, err);
    } else if (length && !is_optional(operation->step)) {
        g_autofree char *shown = roux_excerpt(text, length);
        roux_error_set(err, ROUX_ERROR_DATA, "\"%s\" does not match the pattern", shown);
        return roux_error_hint(err, "Set optional = true to get NULL there, or max_rejects to "
                                    "leave such rows out.");
    }
    *result = start < 0 ? roux_value_null(TEXT_TYPE)
                        : roux_value_text(text + start, (size_t)(end - start));
    return true;
}

static const char *compose_extract(const RouxOperation *operation, RouxComposer *composer,
                                   const char *const *operands)
{
    const char *text = operands[0], *pattern = compose_pattern(operation, composer, text);
    if (!is_optional(operation->step))
        roux_compose_require(composer, roux_compose_unless_empty(composer, text, ROUX_TEXT),
                             ROUX_CALL(composer, ROUX_FN_REGEX_MATCHES, text, pattern));
    g_autofree char *as_group = g_strdup_printf("(%s)", pattern_of(operation->step));
    if (operation->variant == 0)
        pattern = roux_compose_text(composer, as_group);
    return ROUX_CALL(composer, ROUX_FN_REGEX_GROUP, text, pattern,
                     roux_compose(composer, "%zu", MAX(operation->variant, 1)));
}

static size_t count_groups(const GRegex *regex)
{
    return (size_t)g_regex_get_capture_count(regex);
}

static bool check_extract(const RouxStep *step, RouxError **err)
{
    g_autoptr(GRegex) regex = roux_pattern_compile(pattern_of(step), err);
    const json_t *into = json_object_get(step->options, "into");
    if (!regex || (into && !roux_step_check_filled(step, "into", err)))
        return false;
    if (into && roux_step_text(step, "as"))
        return roux_step_misused(step, err, "options \"as\" and \"into\" exclude each other");
    size_t n_parts = MAX(count_groups(regex), 1), n_names = MAX(json_array_size(into), 1);
    if (n_parts == n_names)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "the pattern has %zu groups, for %zu column%s",
                   count_groups(regex), n_names, n_names == 1 ? "" : "s");
    return roux_error_hint(err, "Name a column for each group in \"into\". A group written as "
                                "(?:...) needs none.");
}

static bool project_extract(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    static const RouxOperator extract = {apply_extract, compose_extract, false};
    g_autoptr(GRegex) regex = roux_pattern_compile(pattern_of(step), NULL);
    RouxComputation part = {NULL, TEXT_TYPE, &extract,
                            roux_projection_operand(projection, roux_step_item(step, 0), true, err),
                            TEXT_TYPE};
    size_t n_groups = count_groups(regex);
    for (size_t i = 0; i < MAX(n_groups, 1); i++) {
        part.name = roux_options_item(step->options, "into", i);
        if (!add_search(projection, part, n_groups ? i + 1 : 0, err))
            return false;
    }
    return true;
}

/* replace */

static const char *with_of(const RouxOperation *operation)
{
    return roux_step_text(operation->step, "with");
}

static bool apply_replace_text(const RouxOperation *operation, const RouxValue *operands,
                               GString *scratch, RouxValue *result, G_GNUC_UNUSED RouxError **err)
{
    const char *wanted = roux_step_text(operation->step, "find"), *found;
    const char *at = operands[0].text.bytes, *end = at + operands[0].text.length;
    for (; (found = memmem(at, (size_t)(end - at), wanted, strlen(wanted)));
         at = found + strlen(wanted))
        g_string_append(g_string_append_len(scratch, at, found - at), with_of(operation));
    g_string_append_len(scratch, at, end - at);
    *result = roux_value_text(scratch->str, scratch->len);
    return true;
}

static const char *compose_replace_text(const RouxOperation *operation, RouxComposer *composer,
                                        const char *const *operands)
{
    return ROUX_CALL(composer, ROUX_FN_REPLACE, operands[0],
                     roux_compose_text(composer, roux_step_text(operation->step, "find")),
                     roux_compose_text(composer, with_of(operation)));
}

static bool apply_replace_pattern(const RouxOperation *operation, const RouxValue *operands,
                                  GString *scratch, RouxValue *result, RouxError **err)
{
    int highest_group;
    GError *error = NULL;
    g_autofree char *with = roux_pattern_replacement(with_of(operation), 0, &highest_group);
    if (memchr(operands[0].text.bytes, 0, operands[0].text.length))
        return roux_error_set(err, ROUX_ERROR_DATA, "the text holds a NUL byte");
    g_autofree char *replaced =
        g_regex_replace(operation->state, operands[0].text.bytes, (gssize)operands[0].text.length,
                        0, with, 0, &error);
    if (error)
        return fail_in_search(error, err);
    g_string_append(scratch, replaced);
    *result = roux_value_text(scratch->str, scratch->len);
    return true;
}

static const char *compose_replace_pattern(const RouxOperation *operation, RouxComposer *composer,
                                           const char *const *operands)
{
    int highest_group;
    g_autofree char *with = roux_pattern_replacement(
        with_of(operation), composer->pipeline->dialect->group_mark, &highest_group);
    if (g_regex_match(operation->state, "", 0, NULL)) /* engines go on differently after that */
        return roux_compose_lack(composer);
    return ROUX_CALL(composer, ROUX_FN_REGEX_REPLACE, operands[0],
                     compose_pattern(operation, composer, operands[0]),
                     roux_compose_text(composer, with));
}

static bool check_replace(const RouxStep *step, RouxError **err)
{
    if (!pattern_of(step) == !roux_step_text(step, "find"))
        return roux_step_misused(step, err, "it needs either \"find\" or \"pattern\"");
    if (!pattern_of(step))
        return roux_step_check_filled(step, "find", err);
    int highest_group;
    g_free(roux_pattern_replacement(roux_step_text(step, "with"), 0, &highest_group));
    g_autoptr(GRegex) regex = roux_pattern_compile(pattern_of(step), err);
    if (!regex || (size_t)highest_group <= count_groups(regex))
        return regex != NULL;
    roux_error_set(err, ROUX_ERROR_USAGE, "the pattern has no group for $%d", highest_group);
    return roux_error_hint(err, "Put the group in brackets, or write $$ for a dollar sign.");
}

static bool project_replace(const RouxStep *step, RouxProjection *projection, RouxError **err)
{
    static const RouxOperator by_text = {apply_replace_text, compose_replace_text, false};
    static const RouxOperator by_pattern = {apply_replace_pattern, compose_replace_pattern, false};
    RouxComputation replaced = {NULL, TEXT_TYPE, pattern_of(step) ? &by_pattern : &by_text, 0,
                                TEXT_TYPE};
    if (!pattern_of(step))
        return roux_projection_compute_each(projection, replaced, err);
    for (size_t i = 0; i < step->n_items; i++) {
        replaced.operand = roux_projection_operand(projection, roux_step_item(step, i), true, err);
        if (!add_search(projection, replaced, 0, err))
            return false;
    }
    return true;
}

static const RouxOptionSpec extract_options[] = {
    {"pattern", ROUX_OPTION_TEXT, true},
    {"as", ROUX_OPTION_TEXT, false},
    {"into", ROUX_OPTION_TEXTS, false},
    {"optional", ROUX_OPTION_BOOLEAN, false},
    {0},
};
static const RouxOptionSpec replace_options[] = {
    {"find", ROUX_OPTION_TEXT, false},
    {"pattern", ROUX_OPTION_TEXT, false},
    {"with", ROUX_OPTION_TEXT, true},
    {"as", ROUX_OPTION_TEXT, false},
    {0},
};

const RouxStepType roux_pattern_steps[] = {
    {"extract", "{ \"email\", pattern = \"@(.+)\", as = \"domain\" }", ROUX_TAKES_ONE,
     extract_options, check_extract, project_extract, .needs_spelling = roux_step_needs_text},
    {"replace", "{ \"price\", find = \"$\", with = \"\" }", ROUX_TAKES_SOME, replace_options,
     check_replace, project_replace, .needs_spelling = roux_step_needs_text},
    {0},
};
