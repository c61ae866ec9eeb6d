/* One session with the server. Nothing here blocks: every wait watches the connection's monitor,
 * and a statement that is given up is first stopped on the server. */
#ifndef ROUX_POSTGRES_SESSION_H
#define ROUX_POSTGRES_SESSION_H

#include <libpq-fe.h>

#include "base/base.h"
#include "connectors/postgres/postgres.h"
#include "sql/quote.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

#define roux_pg_append(sql, ...) roux_sql_append(sql, &roux_postgres_dialect, __VA_ARGS__)
#define roux_pg_format(...) roux_sql_format(&roux_postgres_dialect, __VA_ARGS__)

/* Leads every statement whose snapshot is as new as its locks, so that a publisher, which sees it
 * in pg_stat_activity, need not wait for that statement. */
#define ROUX_PG_MARK "/* roux */ "

/* What quoting and decoding rely on. */
#define ROUX_PG_FIXED_SETTINGS                                                                     \
    "SET client_encoding = 'UTF8'; SET standard_conforming_strings = on;"                          \
    "SET DateStyle = 'ISO, MDY';"

/* Begins a transaction that holds nothing worth waiting for the disk. */
#define ROUX_PG_BEGIN_SCRATCH                                                                      \
    "BEGIN ISOLATION LEVEL READ COMMITTED, READ WRITE; SET LOCAL synchronous_commit = off;"

typedef struct {
    RouxConn base;
    PGconn *server;
    char *default_schema; /* owns the one in `base` */
    bool read_only, is_for_role;

    bool in_user_transaction;
    bool user_isolation; /* the user has made snapshots outlast a statement's start */
    bool running_user_sql;
    bool name_was_cut; /* the server shortened a name in the user's SQL */
    struct {
        char sqlstate[6]; /* empty unless the server reported the last failure */
        long position;    /* in characters of the statement, from 0; negative when unknown */
    } failure;

    GPtrArray *outputs;        /* RouxPgOutput *: the places that are locked */
    const char *ledger_schema; /* of one of them, and so known to have a ledger; or NULL */
    bool has_written;          /* its statements are prepared, and leftovers were swept */
} RouxPg;

static inline bool roux_pg_is_true(const PGresult *result, int row, int column)
{
    return *PQgetvalue(result, row, column) == 't';
}

/* Runs statements of Roux's own. */
bool roux_pg_run(RouxPg *pg, const char *sql, RouxError **err);
/* The same, giving the result of the last that returns rows. */
PGresult *roux_pg_fetch(RouxPg *pg, const char *sql, RouxError **err);
/* Runs, with a short time limit of its own, what must happen even after a cancel. */
bool roux_pg_clean_up(RouxPg *pg, const char *sql);
/* Ends the open transaction, if there is one. Returns false. */
bool roux_pg_roll_back(RouxPg *pg);
/* Fails if the user has left a transaction open, which one of Roux's would commit. */
bool roux_pg_check_no_transaction(const RouxPg *pg, RouxError **err);

/* Starts `sql`, which the server refuses unless it is a single statement. */
bool roux_pg_send(RouxPg *pg, const char *sql, RouxError **err);
/* Waits for the next result, which is NULL after the last. A failure leaves nothing running. */
bool roux_pg_next(RouxPg *pg, PGresult **result, RouxError **err);
/* Reads all that is still to come, giving the last result with rows, or else the last. */
PGresult *roux_pg_finish(RouxPg *pg, RouxError **err);
/* Stops whatever is running. A server that does not answer is hung up on. Returns false. */
bool roux_pg_abandon(RouxPg *pg);

/* Waits until all that libpq has queued is sent. A failure leaves nothing running. */
bool roux_pg_flush(RouxPg *pg, RouxError **err);
/* Waits for the server to send something, or for ROUX_POLL_MS. Fails as roux_pg_flush does. */
bool roux_pg_receive(RouxPg *pg, RouxError **err);
/* Reports a libpq call that failed without a result. Returns false. */
bool roux_pg_lost(RouxPg *pg, RouxError **err);

/* Whether the last failure's SQLSTATE starts with `prefix`. */
bool roux_pg_failed_with(const RouxPg *pg, const char *prefix);
/* Points the last failure into the user's `sql`, which was sent after `lead`. Returns false. */
bool roux_pg_blame(const RouxPg *pg, const char *lead, const char *sql, RouxError **err);

#endif
