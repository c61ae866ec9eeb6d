/* A flow as JSON, for other programs. It holds no URL, and no option that might be a secret. */
#ifndef ROUX_FLOW_DESCRIBE_H
#define ROUX_FLOW_DESCRIBE_H

#include "flow/select.h"

/* The chosen recipes, in dependency order, and the datasets that they touch. A source that no
 * recipe reads is there only if all recipes are. Every schedule is there. */
json_t *roux_flow_describe(const RouxFlow *flow, const RouxChoice *choices);

#endif
