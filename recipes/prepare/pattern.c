#include "recipes/prepare/pattern.h"

#include <string.h>

/* To PCRE2, %d is two plain characters, so the step would quietly find nothing. */
static bool check_not_lua(const char *pattern, RouxError **err)
{
    for (const char *at = pattern; at[0] && at[1]; at += at[0] == '\\' ? 2 : 1) {
        if (at[0] != '%' || !strchr("adlpsuwxSW", at[1]))
            continue;
        roux_error_set(err, ROUX_ERROR_USAGE, "%.2s belongs to a Lua pattern", at);
        return roux_error_hint(err, "Write a regular expression in long brackets, such as [[\\d+]] "
                                    "for %%d+. A per cent sign is \\%%.");
    }
    return true;
}

GRegex *roux_pattern_compile(const char *pattern, RouxError **err)
{
    if (!check_not_lua(pattern, err))
        return NULL;
    GError *error = NULL;
    GRegex *regex = g_regex_new(pattern, G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY, 0, &error);
    if (!regex) {
        roux_error_take_glib(err, ROUX_ERROR_USAGE, error);
        roux_error_hint(err, "It is a regular expression, as in Perl, and not a Lua pattern. Write "
                             "it in long brackets: [[(\\d+)]].");
    }
    return regex;
}

/* Some engines take the longest match and others the first. With no alternatives and no repeated
 * groups, those are the same. */
#define ESCAPE "\\\\[dsw[:punct:]]"
#define CLASS "\\[\\^?+(?:" ESCAPE "|[^]\\[\\\\&])++\\]"
#define ATOM "(?:" ESCAPE "|\\\\[DSW]|" CLASS "|[^]\\[\\\\(){}|*+?^$])"
#define REPEAT "(?:[*+?]|\\{[0-9]{1,2}(?:,[0-9]{0,2})?\\})"
#define PORTABLE "\\A\\^?(?:" ATOM REPEAT "?+|[()])*+\\$?\\z"

RouxPortability roux_pattern_portability(const char *pattern)
{
    if (!g_regex_match_simple(PORTABLE, pattern, G_REGEX_RAW, 0))
        return ROUX_PATTERN_NOT_PORTABLE;
    return g_regex_match_simple("\\\\[dswDSW]", pattern, 0, 0) ? ROUX_PATTERN_PORTABLE_ON_ASCII
                                                               : ROUX_PATTERN_PORTABLE;
}

char *roux_pattern_replacement(const char *with, char mark, int *highest)
{
    GString *out = g_string_new(NULL);
    *highest = 0;
    for (; *with; with++) {
        if (with[0] == '$' && with[1] >= '1' && with[1] <= '9') {
            int group = *++with - '0';
            *highest = MAX(*highest, group);
            if (mark)
                g_string_append_printf(out, "%c%d", mark, group);
            else
                g_string_append_printf(out, "\\g<%d>", group);
            continue;
        }
        with += with[0] == '$' && with[1] == '$';
        if (*with == '\\' || *with == mark)
            g_string_append_c(out, '\\');
        g_string_append_c(out, *with);
    }
    return g_string_free(out, false);
}
