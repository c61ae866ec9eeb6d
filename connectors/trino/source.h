/* A statement of the user's, made ready for Trino: alone, and with its temporary tables resolved.
 */
#ifndef ROUX_TRINO_SOURCE_H
#define ROUX_TRINO_SOURCE_H

#include "connectors/trino/statement.h"
#include "sql/sql.h"

typedef struct {
    RouxTrino *trino;
    char *sql; /* as it was given */
    GPtrArray *statements;
    const RouxStatement *statement; /* the only one */
    RouxRewrite *rewrite;
    bool reads_temporary;
} RouxTrinoSource;

RouxTrinoSource *roux_trino_source_new(RouxTrino *trino, const char *sql, RouxError **err);
void roux_trino_source_free(RouxTrinoSource *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxTrinoSource, roux_trino_source_free)

/* Starts it, between two texts of Roux's. An error points into the SQL that was given. */
RouxTrinoStatement *roux_trino_source_start(const RouxTrinoSource *self, RouxAffixes around,
                                            RouxError **err);
/* Does the same for a later error of that statement's. Returns false. */
bool roux_trino_source_blame(const RouxTrinoSource *self, size_t n_bytes_before, RouxError **err);
/* The columns of a statement that was started from it. */
RouxSchema *roux_trino_source_schema(const RouxTrinoSource *self,
                                     const RouxTrinoStatement *statement, RouxError **err);

#endif
