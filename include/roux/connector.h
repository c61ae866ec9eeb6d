/* The connector table: what Roux needs from a place that holds datasets.
 *
 * Every write goes lock, stage, publish, unlock. Until `publish` returns, readers elsewhere see
 * the old rows; a kill at any moment leaves the old rows or the new, and nothing to repair.
 *
 * A connection is used by one thread at a time, with at most one open reader: the engine sets a
 * reader's remaining rows aside before it makes another call. Every call that waits watches
 * `monitor`, and stops the work on the server before it returns. */
#ifndef ROUX_CONNECTOR_H
#define ROUX_CONNECTOR_H

#include "roux/dialect.h"
#include "roux/monitor.h"
#include "roux/options.h"

ROUX_BEGIN_PUBLIC

typedef struct RouxConnector RouxConnector;
typedef struct RouxUdf RouxUdf; /* a function that flow.lua declares */

/* Outlives the connections opened with it. */
typedef struct {
    const char *url;       /* may hold a password, so it never enters a message */
    const char *schema;    /* searched first for bare names, and made on the first write; or NULL */
    const char *base_dir;  /* what relative paths are relative to */
    const char *state_dir; /* for caches; may not exist yet; NULL when there is no flow */
    bool read_only;        /* writes must be refused, by the database itself if it can */
    const RouxUdf *const *udfs; /* NULL-terminated; may be NULL */
    const RouxOptions *options; /* all that the declaration has; may be NULL */
    bool is_for_role;           /* so even a query may try to write */
} RouxConnSettings;

/* What holds on one connection, beyond what holds on all. */
typedef struct {
    bool whole_swap;         /* a reader sees an output's old rows or its new ones, never none */
    bool one_commit;         /* a recipe's outputs and their ledger rows commit together */
    bool shared_locks;       /* builds on different machines take turns; otherwise only on one */
    bool guards_attachments; /* others' views and indexes are kept, or the build is refused */
    bool enforces_read_only; /* the database refuses writes; otherwise Roux lets only queries by */
    bool amends; /* a table's rows can be changed in place, unseen until they are published */
} RouxGuarantees;

/* An open connection. An implementation embeds this first, zeroed, and fills the first part. */
typedef struct {
    const RouxDialect *dialect; /* NULL: it runs no SQL */
    const char *default_schema; /* where a table with a bare name is made; may be NULL */
    const char *server;         /* the product: "PostgreSQL" */
    const char *version;        /* may be NULL */
    RouxGuarantees guarantees;

    /* The engine's part. */
    const RouxConnector *connector;
    RouxMonitor *monitor; /* of the work that has the connection now */
    int64_t now_us;       /* that work's clock; 0: the real one */
    RouxReader *open_reader;
} RouxConn;

/* Where a dataset is: a table, or a path as the user wrote it. Names are not quoted. */
typedef struct {
    const char *schema; /* NULL: the default one */
    const char *name;
    const RouxOptions *options; /* checked against `dataset_options`; may be NULL */
} RouxPlace;

/* Part of a file or stream that is still being written: its head, and then some later lines. */
typedef struct {
    int fd;                /* an ordinary file that holds them */
    long n_lines_left_out; /* after the head */
    /* Zeroed, these are found by the read. Set, they are taken as they are. */
    char delimiter;
    long n_title_lines, n_head_lines; /* above the header; and with it */
} RouxExcerpt;

typedef struct {
    RouxPlace place;
    /* Types for some or all columns, which beat the place's own options; may be NULL. */
    const RouxSchema *types;
    /* Roux wrote the place, and `types` lists the columns that it wrote, so nothing is guessed. */
    bool as_written;
    /* The caller can start over, so the reader may guess types from the first rows. If it was
     * wrong it fails with ROUX_ERROR_RESTART, and the next read on this connection is right. */
    bool hopeful;
    /* Two more columns end each row: its file (text) and its line (integer). */
    bool traced;
    /* The caller will take no more rows than this, so the reader may end there. 0: all. */
    size_t rows_wanted;
    /* Of a place with parts: the only ones to read, NULL-terminated. NULL: all. */
    char *const *parts;
    /* Types for columns that the place may lack, which its own options beat; may be NULL. */
    const RouxSchema *suggested_types;
    /* May be NULL. If the place sets `max_rejects`, this is set, once the rows have been read to
     * their end, to the rows that were left out, of which there may be none: file (text), line
     * (integer), reason (text) and row_text (text). The caller closes that reader, which needs
     * neither the connection nor the first reader. */
    RouxReader **rejects;
    /* May be NULL. It is read instead of the place, whose name then only serves in messages. The
     * caller tells the user of its rejects. */
    RouxExcerpt *excerpt;
} RouxReadRequest;

typedef struct {
    size_t n_columns;
    const char *const *columns; /* to be matched with roux_schema_require */
} RouxIndex;

typedef struct {
    RouxPlace place;
    size_t n_indexes;
    const RouxIndex *indexes;
    /* Exactly one of the next two is set. */
    RouxReader *rows;  /* settled, with names that are distinct and fit the dialect */
    const char *query; /* one SELECT, which may read the table that it replaces */
    /* With `query` only. */
    bool as_view;
    const RouxSchema *types; /* for some columns, to convert as roux_value_cast does; or NULL */
} RouxStageRequest;

/* What a stage came to hold. The caller owns the pointers; strings are released with free(). */
typedef struct {
    RouxSchema *schema;
    int64_t n_rows; /* -1 for a view */
    char *name;     /* reads the stage on this connection, in the place's schema, until unlock */
} RouxStage;

/* The ledger's row for one output. Its strings are the engine's, released with free(). */
typedef struct {
    char *build_id; /* NULL while pending: the place is Roux's, and stale */
    char *record;   /* JSON that only the engine reads */
    int format;     /* 0: the ledger does not list the place, so it is not Roux's */

    /* When read. By these the engine tells what Roux made from what has taken its place. */
    bool exists; /* something stands at the place, whoever made it */
    bool is_view;
    bool replaced;  /* with format 0: the connector knows that Roux's own content stood there */
    char **columns; /* NULL-terminated; NULL if there is no table, or its columns are not fixed */
} RouxLedgerRow;

/* What an inspection does only if asked, as it may take longer. */
enum {
    ROUX_INSPECT_RIGHTS = 1, /* fails on a query that this login may not run */
    ROUX_INSPECT_LOGIN =
        2, /* a personal query's meaning covers all that decides this login's rows */
};

/* What can be told of a query without running it. Zeroed, it says that nothing can. The caller owns
 * the pointers; strings are released with free(). */
typedef struct {
    /* A hash of what its names lead to. Rebuilding a table does not change it. */
    char *meaning;
    /* The tables that it reads, each with a list of its columns, or true for all. Where there are
     * no logins, those are the columns that it uses, and a view hides what is behind it. Elsewhere
     * they are all the columns, and only a temporary table goes by its bare name. */
    struct json_t *reads;
    /* Why another login might get other rows, as a lower-case fact. NULL: none would. */
    char *personal;
    bool is_opaque; /* only running it shows whether this login may */
} RouxInspection;

struct RouxConnector {
    size_t struct_size;
    const char *name;
    const char *const *url_prefixes; /* NULL-terminated */
    /* Lets SQL be scanned before a connection is open. NULL: it runs no SQL. */
    const RouxDialect *dialect;
    const RouxOptionSpec *dataset_options; /* may be NULL */
    /* One lock covers the whole database, so the engine queues writers on one connection. */
    bool single_writer;

    /* Without `create`, a database that is not there is ROUX_ERROR_NOT_FOUND. */
    RouxConn *(*open)(const RouxConnSettings *, bool create, RouxMonitor *, RouxError **);
    void (*close)(RouxConn *);

    /* A connector that is only read leaves out the next five, and may leave out those that load,
     * drop or list tables. */

    /* Fills one zeroed row for each place, and writes nothing. Quick for thousands of places. */
    bool (*read_ledger)(RouxConn *, const RouxPlace *, size_t n, RouxLedgerRow *, RouxError **);
    /* Waits until no other build, in any process, is writing these places. If it fails, nothing
     * is held. */
    bool (*lock)(RouxConn *, const RouxPlace *, size_t n, RouxError **);
    /* Fills and indexes the stage of a locked place, replacing an earlier stage of it. After a
     * failure the lock and the other stages are as they were. */
    bool (*stage)(RouxConn *, const RouxStageRequest *, RouxStage *, RouxError **);
    /* Publishes the stages of these places, each with its ledger row; all or none where the
     * database can. The engine has checked, under the lock, that the places are Roux's. */
    bool (*publish)(RouxConn *, const RouxPlace *, const RouxLedgerRow *, size_t n, RouxError **);
    /* Discards the stages that were not published. Works after a cancel. */
    void (*unlock)(RouxConn *);

    /* With a dialect. One statement; if it gives no rows, its reader has no columns. An error
     * carries the SQL and, where the database gives one, the position. A failed statement
     * leaves the connection and its stages usable. */
    RouxReader *(*query)(RouxConn *, const char *sql, RouxError **);
    /* Makes or replaces a table that only this connection sees, under its bare name. */
    bool (*load_temporary)(RouxConn *, const char *name, RouxReader *rows, RouxError **);

    /* Without a dialect. Of the request, it need heed only the place. */
    RouxReader *(*read)(RouxConn *, const RouxReadRequest *, RouxError **);
    /* A text that changes when the place's content does. Release it with free(). */
    char *(*version)(RouxConn *, const RouxPlace *, RouxError **);

    /* Optional: a closer guess than `dialect` at what a URL leads to. It opens nothing. */
    const RouxDialect *(*guess_dialect)(const char *url);
    /* With the guarantee `amends`. From now on, statements that change the rows of this locked
     * table are its stage: `publish` commits them and `unlock` undoes them. Nothing is staged
     * after this. */
    bool (*amend)(RouxConn *, const RouxPlace *, RouxError **);
    /* Optional: load_temporary from a request's query, whose rows then stay in the database. */
    bool (*query_temporary)(RouxConn *, const char *name, const RouxStageRequest *, RouxStage *,
                            RouxError **);
    /* With a dialect. Drops a locked table or view and its ledger row, unless others rely on it. */
    bool (*drop)(RouxConn *, const RouxPlace *, bool is_view, RouxError **);
    /* With a dialect. Whether the schema, which may be NULL, has a ledger. */
    bool (*has_ledger)(RouxConn *, const char *schema, bool *found, RouxError **);
    /* Optional: a JSON object with the version of each part of a place, such as each file of a
     * glob, by name. It is empty for a place that is all one. */
    struct json_t *(*parts)(RouxConn *, const RouxPlace *, RouxError **);
    /* Optional: whether a URL leads to a database that does not tell users apart. */
    bool (*lacks_logins)(const char *url);
    /* Optional. It leaves an open transaction as it was. `extras` are ROUX_INSPECT_ flags. */
    bool (*inspect)(RouxConn *, const char *sql, unsigned extras, RouxInspection *, RouxError **);
    /* Instead of has_ledger, where each table keeps its own ledger row: their names, in order. */
    char **(*list_tables)(RouxConn *);
    /* Its tables are event tables, to which only a recipe type that `writes_events` can add. It
     * has `version` for them. */
    bool holds_events;
    /* Its `read` gives settled rows, with the request's `types` and `traced`. Otherwise Roux
     * converts the columns, and numbers the rows. */
    bool types_and_traces;
    bool runs_udfs; /* its SQL can call those of its settings */
    /* Optional: whether that SQL has such a function of its own, which a udf then cannot be. */
    bool (*has_function)(const char *name, size_t n_args);
    bool holds_archives; /* its tables can take the events that pass their retention */
    /* With that, and optional: statements after which a lock is waited for only a second, and after
     * which every commit survives a power cut. */
    const char *impatient_sql, *durable_sql;
};

ROUX_END_PUBLIC

#endif
