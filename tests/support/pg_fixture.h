/* For tests of the PostgreSQL connector: a schema of their own, seen by Roux and by another. */
#ifndef ROUX_TESTS_PG_FIXTURE_H
#define ROUX_TESTS_PG_FIXTURE_H

#include <libpq-fe.h>

#include "base/monitor.h"
#include "connection/connection.h"
#include "support/rows.h"

typedef struct {
    char *name; /* of the schema, and of a role that may log in and use it */
    RouxConnSettings settings;
    RouxMonitor monitor;
    GString *notices;
    RouxConn *conn;
    PGconn *other; /* a superuser's session that is not Roux's */
    RouxError *error;
} PgFixture;

typedef void (*PgTest)(PgFixture *f);
void pg_add_test(const char *path, PgTest test);

/* The server's URL, with these parameters added. */
char *pg_url_with(const char *parameters);
/* Another connection of Roux's, without a monitor. */
RouxConn *pg_open(const RouxConnSettings *settings);
/* Another session like `other`. */
PGconn *pg_session(const PgFixture *f);

/* Runs statements that must succeed, in which $name is the fixture's name. */
void pg_run(const PgFixture *f, PGconn *session, const char *sql);
/* The same in `other`; the last one's first column, joined by commas, must be `expected`. */
void pg_expect(const PgFixture *f, const char *sql, const char *expected);
/* Waits until that is so. */
void pg_await(const PgFixture *f, const char *sql, const char *expected);
/* Reads through Roux, as rows_to_text_take does. */
void pg_expect_rows(PgFixture *f, const char *sql, const char *expected);

/* Locks, stages, publishes and unlocks. */
bool pg_build(RouxConn *conn, const RouxStageRequest *request, RouxError **err);
/* The same for a query that must succeed, and for one that must fail. */
void pg_build_query(PgFixture *f, const char *name, const char *query);
void pg_build_fails(PgFixture *f, const char *name, const char *query, RouxErrorCode code,
                    const char *fragment);

#endif
