/* An open connection. */
#ifndef ROUX_TRINO_CONN_H
#define ROUX_TRINO_CONN_H

#include "connectors/common/machine_lock.h"
#include "connectors/trino/state.h"
#include "connectors/trino/trino.h"
#include "sql/quote.h"

typedef struct {
    RouxConn base;
    RouxTrinoUrl url;
    RouxTrinoHttp *http;
    RouxTrinoState state;
    char *version;
    bool read_only;
    bool is_iceberg, is_hive;

    /* scratch.c */
    char *owner;                 /* is in the name of each scratch table; NULL until the first */
    RouxMachineLock *owner_lock; /* shows that those tables are in use */
    unsigned n_scratch_tables;
    GHashTable *swept_schemas;

    GHashTable *temporaries;  /* lower-case names to RouxTrinoTemporary */
    GHashTable *ledger_files; /* each ledger, as SQL names it, to how many files it has */
    GPtrArray *outputs;       /* RouxTrinoOutput: the places that are locked */
    RouxMachineLock *outputs_lock;
} RouxTrino;

#define roux_trino_format(...) roux_sql_format(&roux_trino_dialect, __VA_ARGS__)
#define roux_trino_append(sql, ...) roux_sql_append(sql, &roux_trino_dialect, __VA_ARGS__)

/* A table of the connection's own catalog, whatever USE has chosen since. */
static inline char *roux_trino_table(const RouxTrino *trino, const char *schema, const char *name)
{
    return roux_trino_format("%I.%I.%I", trino->url.catalog, schema, name);
}

/* A name as Trino keeps it. */
static inline char *roux_trino_fold(const char *name)
{
    return g_utf8_strdown(name, -1);
}

#endif
