/* The stages of loading a flow, in their order. For flow/ only. */
#ifndef ROUX_FLOW_INTERNAL_H
#define ROUX_FLOW_INTERNAL_H

#include "flow/flow.h"
#include "flow/function.h"

/* Runs flow.lua, which fills `variables` and `declarations`. */
bool roux_flow_evaluate(RouxFlow *flow, RouxMonitor *monitor, RouxError **err);
/* The same, for a flow that is then thrown away, to hand `user` the function of `call`. */
bool roux_flow_evaluate_for(RouxFlow *flow, const json_t *call, const RouxFunctionUser *user,
                            RouxError **err);
/* The same for a udf's function, which stays ready in the sandbox. */
RouxSandbox *roux_flow_open_for_take(RouxFlow *flow, const RouxUdf *udf, RouxMonitor *monitor,
                                     RouxError **err);
/* The `open_script` of a udf whose `data` is its flow. */
RouxSandbox *roux_flow_open_udf(const RouxUdf *udf, RouxMonitor *monitor, RouxError **err);
/* Checks the declarations, and makes the graph of them. */
bool roux_flow_link(RouxFlow *flow, RouxError **err);
/* Puts the recipes in dependency order, or reports a cycle. */
bool roux_flow_order(RouxFlow *flow, RouxError **err);

/* Adds a declaration that has no options yet. The flow owns it, and all that is added below. */
RouxDeclaration *roux_flow_declare(RouxFlow *flow, const char *kind, const char *name);

bool roux_flow_add_udf(RouxFlow *flow, const RouxDeclaration *declaration, const char **culprit,
                       RouxError **err);

/* The udfs must all be there first. */
bool roux_flow_add_connection(RouxFlow *flow, const RouxDeclaration *declaration,
                              const char **culprit, RouxError **err);
/* Adds the connections that need no declaration. */
bool roux_flow_add_standard_connections(RouxFlow *flow, RouxError **err);
#define ROUX_FILE_SYSTEM_URL "files:"

bool roux_flow_add_dataset(RouxFlow *flow, const RouxDeclaration *declaration, const char **culprit,
                           RouxError **err);
/* Makes the dataset of that name, declared or not, an output of the recipe. */
RouxDataset *roux_flow_add_output(RouxFlow *flow, RouxRecipe *recipe, const char *name,
                                  RouxError **err);
/* Fails if two datasets share a place that a recipe writes. */
bool roux_flow_check_places(const RouxFlow *flow, RouxError **err);
void roux_dataset_free(RouxDataset *dataset);

bool roux_flow_add_recipe(RouxFlow *flow, const RouxDeclaration *declaration, const char **culprit,
                          RouxError **err);
void roux_recipe_free(RouxRecipe *recipe);

bool roux_flow_add_schedule(RouxFlow *flow, const RouxDeclaration *declaration,
                            const char **culprit, RouxError **err);
/* Once all are added, checks the schedules that it comes after. */
bool roux_flow_link_schedule(RouxFlow *flow, const RouxDeclaration *declaration,
                             const char **culprit, RouxError **err);

bool roux_flow_add_alert(RouxFlow *flow, const RouxDeclaration *declaration, const char **culprit,
                         RouxError **err);

bool roux_flow_add_role(RouxFlow *flow, const RouxDeclaration *declaration, const char **culprit,
                        RouxError **err);

/* The value that the command line's text stands for, of the same type as `model`. */
json_t *roux_argument_like(const json_t *model, const char *text, RouxError **err);
/* Sets an option from the command line's NAME=VALUE. */
bool roux_argument_set_option(json_t *options, const RouxOptionSpec *specs, const char *argument,
                              RouxError **err);

#endif
