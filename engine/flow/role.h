/* Roles: who may see what. A database that has logins decides for itself, through the role's own;
 * for everything else, the role's `read` list does. */
#ifndef ROUX_FLOW_ROLE_H
#define ROUX_FLOW_ROLE_H

#include "flow/flow.h"

typedef struct {
    const RouxDeclaration *declaration;
    const char *name;
    GArray *grants; /* private */
} RouxRole;

void roux_role_free(RouxRole *role);

/* A miss is an error that suggests a name. */
const RouxRole *roux_flow_role(const RouxFlow *flow, const char *name, RouxError **err);

/* Whether its users may "build", "edit" or "ingest" through the server. */
bool roux_role_can(const RouxRole *role, const char *right);

/* A hash of its declaration, without passwords. */
char *roux_role_digest(const RouxRole *role);

static inline bool roux_role_has_logins(const RouxRole *role)
{
    return json_object_get(role->declaration->options, "logins") != NULL;
}

/* Its URL for a connection that has logins. Fails if it has none. */
const char *roux_role_login(const RouxRole *role, const RouxConnection *connection,
                            RouxError **err);

/* These fail, naming the table or column but not the role, unless `read` allows `columns`: a list
 * of names, which may be empty, or JSON's true for all that there are. */
bool roux_role_check_dataset(const RouxRole *role, const RouxDataset *dataset,
                             const json_t *columns, RouxError **err);
bool roux_role_check_table(const RouxRole *role, const RouxFlow *flow,
                           const RouxConnection *connection, const char *table,
                           const json_t *columns, RouxError **err);

#endif
