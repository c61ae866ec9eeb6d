/* What the files of the SQLite connector share. */
#ifndef ROUX_CONNECTORS_SQLITE_DATABASE_H
#define ROUX_CONNECTORS_SQLITE_DATABASE_H

#include <sqlite3.h>

#include "base/base.h"
#include "connection/ledger.h"
#include "connectors/sqlite/sqlite.h"
#include "sql/quote.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* Starts the name of whatever Roux makes for its own use. */
#define ROUX_SQLITE_PREFIX "_roux_"
#define ROUX_SQLITE_SQL(...) roux_sql_format(&roux_sqlite_dialect, __VA_ARGS__)

/* Names in these hash tables are in lower case, as SQLite ignores the case of ASCII letters. */
typedef struct {
    RouxConn base;
    sqlite3 *db;
    char *path;
    GHashTable *temporaries; /* the names that load_temporary made */

    bool locked;
    bool log_deferred;      /* the file was empty when it was locked, and is not in WAL mode yet */
    int64_t locked_version; /* of the schema, when the lock was taken */
    GHashTable *staged;     /* the names staged under this lock */

    bool in_user_sql; /* the authorizer is looking at a statement that Roux did not write */

    const RouxUdf *const *udfs; /* may be NULL */
    RouxError *udf_fault;       /* of the statement that has just failed; may be NULL */

    GHashTable *catalog;     /* a name to a GArray of rowids in sqlite_schema */
    int64_t catalog_version; /* of the schema; -1: the catalog must be read again */
} RouxSqlite;

/* statement.c. A `_take` function frees its SQL. */

/* Reports SQLite's last error. Returns false. */
bool roux_sqlite_fail(RouxSqlite *self, RouxError **err);
sqlite3_stmt *roux_sqlite_prepare(RouxSqlite *self, const char *sql, RouxError **err);
/* ROUX_READ_BATCH stands for one row. */
RouxRead roux_sqlite_step(RouxSqlite *self, sqlite3_stmt *statement, RouxError **err);
bool roux_sqlite_run(RouxSqlite *self, const char *sql, RouxError **err);
bool roux_sqlite_run_take(RouxSqlite *self, char *sql, RouxError **err);
/* One column of the result, as strings. */
GPtrArray *roux_sqlite_list_take(RouxSqlite *self, char *sql, int column, RouxError **err);
GPtrArray *roux_sqlite_column_names(RouxSqlite *self, const char *table, RouxError **err);
/* Compiles exactly one of the user's statements. */
sqlite3_stmt *roux_sqlite_prepare_user(RouxSqlite *self, const char *sql, RouxError **err);
/* Brackets work that happens whole or not at all. The end returns whether it was kept. */
bool roux_sqlite_begin_step(RouxSqlite *self, RouxError **err);
bool roux_sqlite_end_step(RouxSqlite *self, bool keep, RouxError **err);

/* advice.c */

/* Reports SQLite's last error, which `sql` caused, with its position and a hint. Returns false. */
bool roux_sqlite_fail_in(RouxSqlite *self, const char *sql, RouxError **err);

/* catalog.c. To be used within a transaction. */

typedef enum {
    ROUX_SQLITE_TABLE,
    ROUX_SQLITE_VIEW,
    ROUX_SQLITE_INDEX,
    ROUX_SQLITE_TRIGGER,
} RouxSqliteKind;

typedef struct {
    RouxSqliteKind kind;
    char *name;
    char *sql;         /* NULL for the index behind a constraint */
    int64_t root_page; /* 0: it stores nothing */
} RouxSqliteObject;

const char *roux_sqlite_kind_name(RouxSqliteKind kind);
bool roux_sqlite_schema_version(RouxSqlite *self, int64_t *version, RouxError **err);
/* The RouxSqliteObject that has this name, then its indexes and triggers; or nothing. */
GPtrArray *roux_sqlite_objects(RouxSqlite *self, const char *name, RouxError **err);
/* Says that since the call above only `name` and what is attached to it have changed. */
bool roux_sqlite_catalog_update(RouxSqlite *self, const char *name, RouxError **err);

/* Whether a table, a view or an index has this name. */
bool roux_sqlite_exists(RouxSqlite *self, const char *name, bool *found, RouxError **err);

/* types.c */

/* The result's columns. `*settled`: their values are known to be of those types. */
RouxSchema *roux_sqlite_describe(RouxSqlite *self, sqlite3_stmt *statement, bool *settled);

/* udfs.c */

/* To the connection's own database, or to a model of it. */
bool roux_sqlite_add_udfs(RouxSqlite *self, sqlite3 *db, RouxError **err);
/* NULL unless SQLite's last error is that of a udf. */
RouxError *roux_sqlite_take_udf_fault(RouxSqlite *self);
bool roux_sqlite_has_function(const char *name, size_t n_args);

/* reader.c */

RouxReader *roux_sqlite_query(RouxConn *conn, const char *sql, RouxError **err);

/* load.c */

/* NULL if SQLite cannot hold such a table. `schema` is "temp", or NULL. */
char *roux_sqlite_create_sql(const char *schema, const char *name, const RouxSchema *columns,
                             RouxError **err);
/* Appends to a table that has the reader's columns. */
bool roux_sqlite_insert(RouxSqlite *self, const char *schema, const char *name, RouxReader *rows,
                        RouxError **err);
bool roux_sqlite_load_temporary(RouxConn *conn, const char *name, RouxReader *rows,
                                RouxError **err);

/* dependents.c: what other people have built on an output. */

typedef struct RouxSqliteDependents RouxSqliteDependents;

/* Before the output is dropped. Borrows `objects`, which are the output's. */
RouxSqliteDependents *roux_sqlite_dependents_find(RouxSqlite *self, const GPtrArray *objects,
                                                  const RouxSchema *new_schema, RouxError **err);
/* Once it is back. Fails, naming it, on one that cannot survive. */
bool roux_sqlite_dependents_restore(RouxSqlite *self, const RouxSqliteDependents *dependents,
                                    RouxError **err);
void roux_sqlite_dependents_free(RouxSqliteDependents *dependents);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxSqliteDependents, roux_sqlite_dependents_free)

/* stage.c */

bool roux_sqlite_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *stage,
                       RouxError **err);

/* ledger.c */

/* Whether Roux made, or has staged, this table or view of the main schema. */
bool roux_sqlite_owns(RouxSqlite *self, const char *name);
bool roux_sqlite_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n, RouxLedgerRow *rows,
                             RouxError **err);
bool roux_sqlite_has_ledger(RouxConn *conn, const char *schema, bool *found, RouxError **err);
/* Within the lock. It makes the ledger if there is none. */
bool roux_sqlite_write_ledger(RouxSqlite *self, const RouxPlace *places, const RouxLedgerRow *rows,
                              size_t n, RouxError **err);

/* publish.c */

/* NULL is the main schema too. */
bool roux_sqlite_check_schema(const char *schema, RouxError **err);
/* Fails on another schema, and on a name that is kept for Roux's own use. */
bool roux_sqlite_check_places(const RouxPlace *places, size_t n, RouxError **err);
/* Fails if the lock was taken, and SQLite has since rolled its transaction back. */
bool roux_sqlite_check_intact(RouxSqlite *self, RouxError **err);
/* The same, but there must be a lock. */
bool roux_sqlite_check_locked(RouxSqlite *self, RouxError **err);
bool roux_sqlite_is_staged(const RouxSqlite *self, const char *name);

bool roux_sqlite_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err);
bool roux_sqlite_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows,
                         size_t n, RouxError **err);
bool roux_sqlite_amend(RouxConn *conn, const RouxPlace *place, RouxError **err);
bool roux_sqlite_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err);
void roux_sqlite_unlock(RouxConn *conn);

#endif
