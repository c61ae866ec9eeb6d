/* Builds the flow in the current folder.
 *
 *   build_flow [NAME=VALUE...] */
#include <roux/roux.h>

#include "report.h"

static void print_message(void *data, const RouxRecipe *recipe, const char *text)
{
    (void)data;
    fprintf(stderr, "%s: %s\n", recipe ? roux_recipe_name(recipe) : "roux", text);
}

int main(int argc, char **argv)
{
    (void)argc;
    RouxError *error = NULL;
    RouxOpenOptions opening = {
        .struct_size = sizeof opening,
        .variables = (const char *const *)argv + 1,
        .on_message = print_message,
    };
    RouxFlow *flow = roux_flow_open(".", &opening, &error);

    RouxBuildOptions building = {
        .struct_size = sizeof building,
        .on_message = print_message,
        .on_outcome = print_outcome,
    };
    RouxReport *report = flow ? roux_flow_build(flow, &building, &error) : NULL;
    bool ok = report && roux_report_is_ok(report);

    roux_report_free(report);
    roux_flow_close(flow);
    return conclude(ok, error);
}
