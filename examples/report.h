/* How the examples print an error, and what a build came to. */
#ifndef EXAMPLES_REPORT_H
#define EXAMPLES_REPORT_H

#include <stdio.h>
#include <stdlib.h>

#include <roux/roux.h>

static inline void print_error(const RouxError *error)
{
    char *text = roux_error_format(error);
    fprintf(stderr, "error: %s\n", text);
    free(text);
}

/* Prints and frees the error, if there is one, and gives the exit status. */
static inline int conclude(bool ok, RouxError *error)
{
    if (error)
        print_error(error);
    roux_error_free(error);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

static inline void print_outcome(void *data, const RouxOutcome *outcome)
{
    (void)data;
    const char *reason = roux_outcome_reason(outcome);
    printf("%s %s%s%s\n", roux_status_name(roux_outcome_status(outcome)),
           roux_recipe_name(roux_outcome_recipe(outcome)), reason ? ": " : "",
           reason ? reason : "");
    if (roux_outcome_error(outcome))
        print_error(roux_outcome_error(outcome));
}

/* Builds all of the flow in `dir`, which may use what the registry has. */
static inline bool build_with(const RouxRegistry *registry, const char *dir, RouxError **err)
{
    RouxOpenOptions opening = {.struct_size = sizeof opening, .registry = registry};
    RouxBuildOptions building = {.struct_size = sizeof building, .on_outcome = print_outcome};
    RouxFlow *flow = roux_flow_open(dir, &opening, err);
    RouxReport *report = flow ? roux_flow_build(flow, &building, err) : NULL;
    bool ok = report && roux_report_is_ok(report);
    roux_report_free(report);
    roux_flow_close(flow);
    return ok;
}

#endif
