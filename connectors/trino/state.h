/* Trino keeps no session. Its answers say what USE, SET SESSION, PREPARE and the like have changed,
 * and the client says it all again with each statement. */
#ifndef ROUX_TRINO_STATE_H
#define ROUX_TRINO_STATE_H

#include "connectors/trino/http.h"

typedef struct {
    char *catalog;
    char *schema; /* these three may be NULL */
    char *path;
    char *transaction;
    GHashTable *properties, *roles, *prepared; /* names to values, both URL-encoded */
} RouxTrinoState;

RouxTrinoState roux_trino_state_make(const RouxTrinoUrl *url);
void roux_trino_state_clear(RouxTrinoState *state);
/* Takes in the headers of the last answer. */
void roux_trino_state_update(RouxTrinoState *state, const RouxTrinoHttp *http);
/* The headers of a new statement. */
GPtrArray *roux_trino_state_headers(const RouxTrinoState *state, bool joins_transaction);

#endif
