/* What a session on a role's warehouse may run and read. Binding and reading call these, so that no
 * caller can forget to. For any other session they let everything by. */
#ifndef ROUX_BUILD_GUARD_H
#define ROUX_BUILD_GUARD_H

#include "build/statement.h"

/* NULL if the session is not guarded. */
const RouxRole *roux_guarded_role(const RouxSession *session);

/* Whether the role's `read` list lets it have a column, or with NULL any column, of a table. It has
 * no say on a server, which decides through the role's login. */
bool roux_guard_allows(const RouxSession *session, const RouxConnection *connection,
                       const char *table, const char *column);

/* Before anything is opened or loaded. A refusal is the same whether or not a table exists. */
bool roux_guard_check_names(const RouxSession *session, const RouxBound *bound,
                            const RouxStatement *statement, RouxError **err);
/* Once it is bound, and before it runs. */
bool roux_guard_check_bound(const RouxSession *session, const RouxBound *bound, RouxError **err);
/* Whether a variable's value holds what env() gave, or a URL. */
bool roux_guard_holds_secret(const RouxFlow *flow, const json_t *value);
/* Refuses such a one. */
bool roux_guard_check_variable(const RouxSession *session, const char *name, const json_t *value,
                               RouxError **err);
/* A new object with the flow's variables that pass that check. */
json_t *roux_guard_variables(const RouxSession *session);

/* In guard_rows.c. */

bool roux_guard_check_dataset(const RouxSession *session, const RouxDataset *dataset,
                              RouxError **err);
/* Leaves out the columns that the role may not read. `rows` is NULL if `err` holds why. */
RouxReader *roux_guard_rows_take(const RouxSession *session, const RouxDataset *dataset,
                                 RouxReader *rows, RouxError **err);
/* Replaces an error that may quote a path, an address or another column. Returns false. */
bool roux_guard_conceal(const RouxSession *session, const char *kind, const char *name,
                        RouxError **err);

#endif
