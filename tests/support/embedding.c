#include "embedding.h"

const char *flow_dir(const char *lua)
{
    const char *dir = scratch_dir();
    g_autofree char *path = g_build_filename(dir, "flow.lua", NULL);
    g_assert_true(g_file_set_contents(path, lua, -1, NULL));
    return dir;
}

RouxFlow *flow_of(const char *lua, const RouxRegistry *registry)
{
    RouxError *error = NULL;
    RouxFlow *flow =
        roux_flow_open(flow_dir(lua), OPTIONS(RouxOpenOptions, .registry = registry), &error);
    assert_no_error(error);
    return flow;
}

void assert_builds(const RouxFlow *flow, const RouxBuildOptions *options, const char *expected)
{
    RouxError *error = NULL;
    g_autoptr(RouxReport) report = roux_flow_build(flow, options, &error);
    assert_no_error(error);
    g_autoptr(GString) lines = g_string_new(NULL);
    const RouxOutcome *outcome;
    for (size_t i = 0; (outcome = roux_report_outcome(report, i)); i++) {
        const RouxError *failure = roux_outcome_error(outcome);
        g_autofree char *why =
            failure ? roux_error_format(failure) : g_strdup(roux_outcome_reason(outcome));
        g_string_append_printf(lines, "%s %s%s%s\n", roux_status_name(roux_outcome_status(outcome)),
                               roux_recipe_name(roux_outcome_recipe(outcome)), why ? ": " : "",
                               why ? why : "");
    }
    if (!g_pattern_match_simple(expected, lines->str))
        g_assert_cmpstr(lines->str, ==, expected);
    g_assert_true(roux_report_is_ok(report) ==
                  !g_regex_match_simple("^(failed|cancelled) ", expected, G_REGEX_MULTILINE, 0));
}

void assert_flow_gives(const RouxFlow *flow, const char *sql, const RouxQueryOptions *options,
                       const char *expected)
{
    RouxError *error = NULL;
    g_autofree char *rows = rows_to_text_take(roux_flow_query(flow, sql, options, &error), &error);
    assert_no_error(error);
    g_assert_cmpstr(rows, ==, expected);
}
