/* eventstore/ keeps schemaless events, and answers queries over them.
 *
 *   datum.h  one value of an event
 *   store/   a table on disk: its log, and the blocks that the log is sealed into
 *   intake/  from lines and rows to blocks
 *   query/   filtering, grouping and ordering one table, on every core
 *   sql/     from a statement to such queries, with SQLite around them */
#ifndef ROUX_EVENTSTORE_DATUM_H
#define ROUX_EVENTSTORE_DATUM_H

#include "base/base.h"

/* Every event has the first, and may have the second, which is then a number of at least 1. */
#define ROUX_TIME_FIELD "time"
#define ROUX_RATE_FIELD "sample_rate"

/* The numbers of those up to a list are stored in blocks. */
typedef enum {
    ROUX_DATUM_NULL,
    ROUX_DATUM_BOOLEAN,  /* i64: 0 or 1 */
    ROUX_DATUM_INTEGER,  /* i64 */
    ROUX_DATUM_DOUBLE,   /* f64, never NaN */
    ROUX_DATUM_TIME,     /* i64: microseconds since 1970, UTC */
    ROUX_DATUM_TEXT,     /* bytes: UTF-8 */
    ROUX_DATUM_LIST,     /* bytes: texts, each followed by ROUX_ITEM_END */
    ROUX_DATUM_INTERVAL, /* i64: microseconds */
    /* bytes: a message; or, with no length, `error`. It fails a query only if it reaches the
     * result, so a guard in AND or CASE works although whole columns are worked out at once. */
    ROUX_DATUM_FAULT,
} RouxDatumKind;
enum { ROUX_N_DATUM_KINDS = ROUX_DATUM_FAULT + 1 };

#define ROUX_ITEM_END '\xFF' /* which UTF-8 never holds */

/* Zeroed, it is NULL. Its bytes are borrowed, and have no terminator. */
typedef struct {
    RouxDatumKind kind;
    uint32_t length;
    union {
        int64_t i64;
        double f64;
        const char *bytes;
        const RouxError *error;
    };
} RouxDatum;

static inline RouxDatum roux_datum_i64(RouxDatumKind kind, int64_t i64)
{
    return (RouxDatum){kind, .i64 = i64};
}

static inline RouxDatum roux_datum_f64(double f64)
{
    return (RouxDatum){ROUX_DATUM_DOUBLE, .f64 = f64};
}

static inline RouxDatum roux_datum_bytes(RouxDatumKind kind, const char *bytes, size_t length)
{
    return (RouxDatum){kind, (uint32_t)length, .bytes = bytes};
}

static inline bool roux_datum_has_bytes(RouxDatum datum)
{
    return datum.kind == ROUX_DATUM_TEXT || datum.kind == ROUX_DATUM_LIST ||
           (datum.kind == ROUX_DATUM_FAULT && datum.length);
}

/* Of an integer or a double. */
static inline double roux_datum_real(RouxDatum number)
{
    return number.kind == ROUX_DATUM_DOUBLE ? number.f64 : (double)number.i64;
}

/* The same value, with its bytes in `store`. */
RouxDatum roux_datum_keep(RouxDatum datum, GStringChunk *store);

/* One order for all kinds: NULL, then numbers by value (false and true are 0 and 1), times, texts
 * by their bytes, and lists. */
int roux_datum_compare(RouxDatum a, RouxDatum b);
/* The same, for qsort and bsearch. */
int roux_datum_compare_at(const void *a, const void *b);

/* As text: a time as SQLite holds one, an interval in seconds, a list as JSON. NULL is nothing. */
void roux_datum_print(GString *out, RouxDatum datum);

/* The instant that a value stands for: ISO text, which is UTC unless it says otherwise; or epoch
 * seconds, milliseconds, microseconds or nanoseconds, as a number or as text, told apart by size.
 */
bool roux_datum_to_time(RouxDatum datum, int64_t *us);

#endif
