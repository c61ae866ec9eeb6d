/* One thread's share of a query that gives rows as they are. */
#ifndef ROUX_EVENTSTORE_QUERY_LISTING_H
#define ROUX_EVENTSTORE_QUERY_LISTING_H

#include "eventstore/query/scan.h"
#include "eventstore/query/sorter.h"

typedef struct RouxEventListing RouxEventListing;

/* It becomes the scan's owner, and sets up `rows`, which lasts no longer than it. */
RouxEventListing *roux_event_listing_new(const RouxEventPlan *plan, RouxScan *scan,
                                         RouxSorter *rows);
void roux_event_listing_free(RouxEventListing *self);

/* Adds the scan's pass to the rows. */
bool roux_event_listing_add(RouxEventListing *self, RouxError **err);

#endif
