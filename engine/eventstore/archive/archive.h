/* archive/ keeps the events that have left an event table in a table of a warehouse.
 *
 *   archive.h  what an event table knows of its archive, and how values are held there
 *   home.h     making that table, telling it from any other, and adding columns
 *   load.h     adding rows to it
 *   move.h     moving events to it, so that none is lost or counted twice
 *   span.h     answering a plan from both
 *   where.h    the conditions that the warehouse can test
 *   summary.h  having the warehouse group the rows, for a plan that allows it; see samples.h too
 *   fetched.h  what came back, as blocks */
#ifndef ROUX_EVENTSTORE_ARCHIVE_ARCHIVE_H
#define ROUX_EVENTSTORE_ARCHIVE_ARCHIVE_H

#include "eventstore/store/table.h"
#include "roux/connector.h"

/* ROUX_ARCHIVE_STATE, in an event table's state, is an object with:
 *
 *   connection, table  where the archive is
 *   move_column        has each row's move. Its name is random, and so tells whose the table is
 *   last_move          the rows of later moves do not count
 *   abandoned          nor do those in these ranges of moves, each [first, last]
 *   from, to           the least and the greatest time that has been moved
 *   columns            by field, and then by form, a column's name
 *   is_detached        the flow no longer names it, so queries leave it out */

/* The time in microseconds, which compares and divides alike in every database and time zone. */
#define ROUX_ARCHIVE_TIME "_roux_us"

/* Lends a flow's connections, under the login of whoever is asking. Zeroed, there is no flow. */
typedef struct RouxLender {
    RouxConn *(*borrow)(void *data, const char *connection, bool to_write, RouxMonitor *,
                        RouxError **);
    void (*give_back)(void *data, const char *connection, RouxConn *, bool reusable);
    /* A text that tells those logins apart; NULL if the connection has none. */
    char *(*login)(void *data, const char *connection);
    void *data;
} RouxLender;

/* How a connection that `holds_events` begins, so that the engine can give it a lender. */
typedef struct {
    RouxConn base;
    RouxLender lender;
} RouxLendingConn;

/* A field has a column for each of these that it has had, and a row a value in at most one. */
typedef enum {
    ROUX_HELD_INTEGER,
    ROUX_HELD_DOUBLE,
    ROUX_HELD_BOOLEAN,
    ROUX_HELD_TEXT,
    ROUX_HELD_LIST,  /* as JSON */
    ROUX_HELD_BYTES, /* a text with a NUL in it */
    ROUX_HELD_TIME,  /* of a field other than "time" */
} RouxHeld;
enum { ROUX_N_HELD = ROUX_HELD_TIME + 1 };

typedef struct {
    const char *name;
    RouxKind kind;
} RouxHeldForm;
extern const RouxHeldForm roux_held_forms[ROUX_N_HELD];

/* NULL unless some of the table's events are in an archive. */
const json_t *roux_archive_of(const RouxEventTable *table);
const char *roux_archive_text(const json_t *archive, const char *member);
/* NULL if no archived event has the field in that form. */
const char *roux_archive_column(const json_t *archive, const char *field, RouxHeld held);
/* Appends a condition for the rows of abandoned moves. */
void roux_archive_abandoned(GString *sql, const RouxDialect *dialect, const json_t *archive);

/* ROUX_N_HELD if no column can hold it. */
RouxHeld roux_held_for(RouxDatum datum);
/* These two may borrow from `scratch`, which they overwrite. */
RouxValue roux_held_value(RouxDatum datum, GString *scratch);
bool roux_held_datum(RouxValue value, RouxHeld held, GString *scratch, RouxDatum *datum,
                     RouxError **err);

#endif
