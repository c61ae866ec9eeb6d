/* An empty place to keep datasets, on any connector, and short ways to use it in a test.
 * A function without an error argument fails the test if it fails. */
#ifndef ROUX_TESTS_SITE_H
#define ROUX_TESTS_SITE_H

#include "base/monitor.h"
#include "connection/connection.h"
#include "rows.h"

/* How a database is odd, where neither its dialect nor its guarantees need to say so. */
typedef struct {
    bool has_own_literals; /* of which Roux does not know */
    bool lacks_indexes;
    bool outlives_tests;       /* a schema does not go with the test's database */
    const char *endless_query; /* NULL: a recursive one */
} Quirks;

/* A connector under test. */
typedef struct {
    const char *database; /* as the test runner names it */
    const RouxConnector *connector;
    /* Relative to a new folder. NULL: each site is a new schema at ROUX_TEST_<DATABASE>_URL. */
    const char *url;
    const char *suffix; /* of a dataset's name; may be NULL */
    Quirks quirks;
} Subject;

typedef struct {
    const Subject *subject;
    RouxConnSettings settings;
    GStringChunk *strings;
    atomic_bool interrupted;
    RouxMonitor monitor;
    RouxConn *conn;  /* watches the monitor */
    RouxConn *other; /* somebody else's */
} Site;

typedef void (*SiteTest)(Site *site);

extern const Subject sqlite_subject, mariadb_subject, trino_subject;

/* Adds the test as /CONNECTOR/NAME, to run on a new site. */
void site_add_test(const Subject *subject, const char *name, SiteTest test);
/* The same, for every connector or for those with a dialect. */
void site_add_for_all(const char *name, SiteTest test);
void site_add_for_sql(const char *name, SiteTest test);

RouxConn *site_connect(const Site *site, RouxMonitor *monitor);
RouxPlace site_place(Site *site, const char *name);

/* These write through `site->conn`. A name is "a", or "a,b" for several. */
void site_lock(Site *site, const char *names);
/* The request gives all but the place. `stage` may be NULL. */
bool site_stage(Site *site, const char *name, RouxStageRequest request, RouxStage *stage,
                RouxError **err);
/* Rows are written as for rows_from_text. */
void site_stage_rows(Site *site, const char *name, const char *rows);
/* Also unlocks. */
void site_publish(Site *site, const char *names, const char *build_id);
/* Lock, stage, publish and unlock. */
bool site_try_write(Site *site, const char *name, RouxStageRequest request, RouxError **err);
bool site_try_write_rows(Site *site, const char *name, const char *rows, RouxError **err);
void site_write_rows(Site *site, const char *name, const char *rows);
void site_write_query(Site *site, const char *name, const char *query);
void site_write_view(Site *site, const char *name, const char *query);

/* The row as `site->other` sees it, as "exists format build_id record", with - for NULL. */
void assert_ledger(Site *site, const char *name, const char *expected);
/* The rows that `site->other` sees. */
void assert_dataset(Site *site, const char *name, const char *expected);
void assert_place(RouxConn *conn, RouxPlace place, const char *expected);
void assert_query(RouxConn *conn, const char *sql, const char *expected);
void assert_query_fails(RouxConn *conn, const char *sql, RouxErrorCode code, const char *fragment);
void execute(RouxConn *conn, const char *sql);

/* The schema that the first line gives, as for rows_from_text. */
RouxSchema *schema_of(const char *text);
/* n:integer from 1 to `n_rows` and pad:text. At its end it fails if `fails`. */
RouxReader *counting_rows(int64_t n_rows, bool fails);

#endif
