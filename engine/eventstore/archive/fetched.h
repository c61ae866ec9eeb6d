/* The events that one query has fetched from an archive, as blocks in memory. */
#ifndef ROUX_EVENTSTORE_ARCHIVE_FETCHED_H
#define ROUX_EVENTSTORE_ARCHIVE_FETCHED_H

#include "eventstore/archive/archive.h"
#include "eventstore/store/draft.h"

typedef struct {
    GPtrArray *blocks; /* RouxStoredBlock */
    size_t n_events, n_bytes, max_events;
    RouxDraft *draft;
    GArray *event;       /* RouxFieldValue */
    GStringChunk *lists; /* of the batch at hand */
    GString *scratch;
} RouxFetched;

RouxFetched roux_fetched_new(void);
void roux_fetched_clear(RouxFetched *self);

/* The datum lasts as long as the batch, and until `lists` is cleared. */
bool roux_fetched_read(RouxFetched *self, const RouxColumn *column, size_t row, RouxHeld held,
                       RouxDatum *datum, RouxError **err);
/* Gives the next event a field, unless the value is NULL. The time comes as an integer. */
void roux_fetched_put(RouxFetched *self, const char *field, RouxDatum value);
/* ROUX_ERROR_LIMIT if there are too many. */
bool roux_fetched_end_event(RouxFetched *self, RouxError **err);
/* Makes a block of the events that are in none yet. */
bool roux_fetched_flush(RouxFetched *self, RouxError **err);

#endif
