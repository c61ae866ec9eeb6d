/* Roles: who may see what. */
#ifndef ROUX_FLOW_ROLE_H
#define ROUX_FLOW_ROLE_H

#include "flow/flow.h"

typedef struct {
    const RouxDeclaration *declaration;
    const char *name;
} RouxRole;

/* A miss is an error that suggests a name. */
const RouxRole *roux_flow_role(const RouxFlow *flow, const char *name, RouxError **err);

#endif
