/* What a schema holds. Names are in lower case, and a schema that is not there is empty. */
#ifndef ROUX_TRINO_CATALOG_H
#define ROUX_TRINO_CATALOG_H

#include "connectors/trino/conn.h"

typedef enum { ROUX_TRINO_NOTHING, ROUX_TRINO_TABLE, ROUX_TRINO_VIEW } RouxTrinoKind;

typedef struct {
    const char *catalog, *schema;
    const GPtrArray *names; /* NULL: all. With many names, the answer may cover others as well */
} RouxTrinoScope;

/* Each gives an object with a member for each table that it finds. */
json_t *roux_trino_list_tables(RouxTrino *trino, RouxTrinoScope scope, RouxError **err);
json_t *roux_trino_list_columns(RouxTrino *trino, RouxTrinoScope scope, RouxError **err);
json_t *roux_trino_list_comments(RouxTrino *trino, RouxTrinoScope scope, RouxError **err);

/* `tables` is from roux_trino_list_tables. */
RouxTrinoKind roux_trino_kind(const json_t *tables, const char *name);
/* TABLE or VIEW. */
const char *roux_trino_keyword(RouxTrinoKind kind);
/* Appends " AND column IN (names)", unless they are too many to be worth it. */
void roux_trino_append_filter(GString *sql, const char *column, const GPtrArray *names);

#endif
