/* From the bytes of one file or stream, which may still be growing, to an intake. JSON lines go
 * straight there. CSV, and JSON lines with options that shape them, are set aside until they are
 * flushed, and then go through the files connector. */
#ifndef ROUX_CONNECTORS_EVENTS_FEED_H
#define ROUX_CONNECTORS_EVENTS_FEED_H

#include "eventstore/intake/intake.h"
#include "roux/connector.h"

/* How far a feed has come: all that another needs to go on from there. Zeroed, it is the start. */
typedef struct {
    int64_t n_bytes, n_lines;
    int64_t n_head_bytes; /* of a CSV file, up to the end of its header */
    RouxExcerpt layout;
} RouxFeedPosition;

typedef struct {
    const char *name;           /* for messages, and for its extension */
    const char *label;          /* for the option file_column */
    const RouxOptions *options; /* of a file; may be NULL */
    RouxFeedPosition start;     /* the head is pushed first, and then what follows this */
} RouxFeedSource;

typedef struct RouxEventFeed RouxEventFeed;

/* Borrows its arguments. Where neither name nor options tell the format, the first bytes do. */
RouxEventFeed *roux_feed_new(RouxIntake *intake, RouxFeedSource source, RouxMonitor *monitor,
                             RouxError **err);
void roux_feed_free(RouxEventFeed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxEventFeed, roux_feed_free)

bool roux_feed_push(RouxEventFeed *feed, const char *bytes, size_t length, RouxError **err);
/* Hands all whole lines or rows to the intake. */
bool roux_feed_flush(RouxEventFeed *feed, RouxError **err);
/* The last call. What follows the last line end is taken too if the source `is_complete`, or if it
 * is a whole JSON object. */
bool roux_feed_end(RouxEventFeed *feed, bool is_complete, RouxError **err);

/* How many of the last bytes that were pushed are no whole line or row. */
size_t roux_feed_waiting(const RouxEventFeed *feed);
/* After the end: just past what the intake has. After a flush, only its line is known. */
RouxFeedPosition roux_feed_position(const RouxEventFeed *feed);

#endif
