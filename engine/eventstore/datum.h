/* eventstore/ keeps schemaless events, and answers queries over them. Each part builds only on
 * those before it.
 *
 *   datum.h    one value of an event
 *   store/     a table on disk: its log, and the blocks that the log is sealed into
 *   intake/    from lines and rows to blocks
 *   query/     filtering, grouping and ordering one table, on every core
 *   archive/   old events in a warehouse, and queries that reach them
 *   outliers/  what sets some events apart from the rest
 *   sql/       from a statement to queries, with SQLite around them */
#ifndef ROUX_EVENTSTORE_DATUM_H
#define ROUX_EVENTSTORE_DATUM_H

#include <string.h>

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

/* A set of kinds has a bit for each. */
#define ROUX_KINDS(kind) (1U << ROUX_DATUM_##kind)
#define ROUX_NUMBER_KINDS (ROUX_KINDS(INTEGER) | ROUX_KINDS(DOUBLE))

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

/* Takes the first text off a list. False if none is left. */
static inline bool roux_datum_next_item(RouxDatum *list, RouxDatum *item)
{
    const char *end = list->length ? memchr(list->bytes, ROUX_ITEM_END, list->length) : NULL;
    if (!end)
        return false;
    *item = roux_datum_bytes(ROUX_DATUM_TEXT, list->bytes, (size_t)(end - list->bytes));
    *list = roux_datum_bytes(ROUX_DATUM_LIST, end + 1, list->length - item->length - 1);
    return true;
}

/* Borrows from the JSON. NULL for an array or an object. */
RouxDatum roux_datum_of_json(const json_t *json);
/* Borrows from `items`, which it overwrites. NULL unless the JSON is an array of strings. */
RouxDatum roux_datum_of_json_list(const json_t *json, GString *items);
/* The integer, or else the finite double, that all of a text spells; otherwise NULL. */
RouxDatum roux_datum_parse_number(RouxDatum text);
/* A sample_rate, which is 1 if it is NULL, times a factor. An integer stays one while it fits. */
RouxDatum roux_weight_multiply(RouxDatum weight, int64_t factor);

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
