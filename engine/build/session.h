/* One thread's use of a flow's data, for a recipe or for a command: reading datasets, and running
 * SQL that names them. It keeps each connection that it borrows until it is cleared. */
#ifndef ROUX_BUILD_SESSION_H
#define ROUX_BUILD_SESSION_H

#include "base/monitor.h"
#include "base/spool.h"
#include "build/fingerprint.h"
#include "build/warehouse.h"
#include "sql/sql.h"

typedef struct RouxLease RouxLease;

typedef struct {
    /* The caller sets these, and leaves the rest zeroed. */
    RouxWarehouse *warehouse;
    RouxMonitor *monitor;
    RouxAccess access; /* for connections that are only read */
    int64_t now_us;
    const RouxRecipe *recipe;     /* limits it to that recipe's datasets; may be NULL */
    RouxStage *stages;            /* with a recipe: one for each output, zeroed until written */
    RouxFingerprint *fingerprint; /* is told what gets read; may be NULL */
    GString *sql_log;             /* gets each statement, as it was written; may be NULL */
    RouxParam params[3];          /* of the period that is being built; or nameless */
    bool is_checking;             /* so it may read what only the recipe's checks name */
    bool is_vetted;               /* the caller has judged a role's SQL, so guard.h does not */
    const RouxDataset *glob;      /* of which only `glob_parts` are read, if they are set */
    char **glob_parts;            /* the session's own */

    int64_t rows_fetched;
    bool params_were_read;
    RouxSchema *file_types; /* suggested to every file; may be NULL */
    bool stages_in_doubt;   /* a statement that may have changed one has run */
    RouxLease *leases;      /* one for each connection of the flow */
    GPtrArray *rejects;     /* one slot for each read of a file */
    GPtrArray *scratch;     /* the names of the recipe's own temporary tables */
} RouxSession;

/* Another session on the same warehouse, monitor and clock, with no recipe and nothing borrowed. */
RouxSession roux_session_beside(const RouxSession *base, RouxAccess access);
/* Readers must be closed first. After a failure, no connection is trusted for other work. */
void roux_session_clear(RouxSession *session, bool failed);

const RouxFlow *roux_session_flow(const RouxSession *session);
/* The session keeps it. A connection to write to must be asked for in that way first. */
RouxConn *roux_session_conn(RouxSession *session, const RouxConnection *connection,
                            RouxAccess access, RouxError **err);
/* Notes that a connection ran statements that may have left settings or temporary tables. */
void roux_session_spoil(RouxSession *session, const RouxConnection *connection);
/* Makes sure that a file is on the connection, as the temporary table `table`. */
bool roux_session_load_file(RouxSession *session, const RouxConnection *connection,
                            const RouxDataset *file, const char *table, RouxError **err);
/* The columns with which it was loaded on a connection that the session holds; or NULL. */
const RouxSchema *roux_session_loaded_schema(const RouxSession *session,
                                             const RouxConnection *connection,
                                             const RouxDataset *file);

/* Has them loaded again when they are next named. */
void roux_session_forget_files(RouxSession *session);
/* Has files read a column, if they have it, in this type from now on. */
void roux_session_suggest_type(RouxSession *session, const char *column, RouxType type);

/* Loads rows into a new temporary table, and gives its name, which the session owns. */
const char *roux_session_load_scratch(RouxSession *session, const RouxConnection *connection,
                                      RouxReader *rows, RouxError **err);
/* Lets SQL name a temporary table that the caller makes. */
void roux_session_claim_scratch(RouxSession *session, const RouxConnection *connection,
                                const char *table);
bool roux_session_is_scratch(const RouxSession *session, const char *table);

/* Fails if the session's recipe neither reads nor writes the dataset. */
bool roux_session_check_dataset(const RouxSession *session, const RouxDataset *dataset,
                                RouxError **err);
/* Fails, with ROUX_ERROR_NOT_FOUND, if it is an output that has not been built. */
bool roux_session_check_built(RouxSession *session, const RouxDataset *dataset, RouxError **err);
/* The session's own stage for one of the recipe's outputs; NULL for any other dataset. */
RouxStage *roux_session_stage(const RouxSession *session, const RouxDataset *dataset);
/* Where the dataset is read: its own place or, for an output that is written, its stage. */
bool roux_session_locate(RouxSession *session, const RouxDataset *dataset, RouxPlace *place,
                         RouxError **err);

/* Whether the bare name of an output's table might find a system table instead. A source's may be
 * meant to. */
bool roux_catalog_may_hide(const RouxDialect *dialect, const RouxDataset *dataset);

/* A dataset's rows. A table's may be unsettled. The request, which needs no place, is for a file.
 */
RouxReader *roux_session_read(RouxSession *session, const RouxDataset *dataset,
                              RouxReadRequest request, RouxError **err);
/* Hands a dataset's rows to `consume`, and does so again if a hopeful read guessed wrong. */
typedef bool (*RouxConsumer)(void *data, RouxReader *rows, RouxError **err);
bool roux_session_feed(RouxSession *session, const RouxDataset *dataset, const RouxSchema *types,
                       RouxConsumer consume_take, void *data, RouxError **err);
/* Moves the rows that files have rejected so far to `all`. A file read twice counts once. */
bool roux_session_take_rejects(RouxSession *session, RouxSpool *all, RouxError **err);
/* Counts the rows of a database's reader as they pass. */
RouxReader *roux_session_count_take(RouxSession *session, RouxReader *rows);

/* These tell the fingerprint. */
const json_t *roux_session_variable(RouxSession *session, const char *name, RouxError **err);
RouxValue roux_session_today(RouxSession *session);
/* Also prepares it. */
bool roux_session_use_udf(RouxSession *session, const RouxUdf *udf, RouxError **err);

#endif
