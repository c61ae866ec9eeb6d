/* Which file each mark is for. Content decides, since a rotation may rename a file, copy it or zip
 * it. Names and inodes only choose between files that start alike, as short ones may by chance. */
#ifndef ROUX_RECIPES_EVENTS_LINEAGE_H
#define ROUX_RECIPES_EVENTS_LINEAGE_H

#include "recipes/events/listing.h"

/* Gives each file its mark, if it has one, and an origin if its new lines are to be taken. A mark
 * without a file is then `is_gone`. */
void roux_lineage_trace(RouxListing *listing, RouxMonitor *monitor);
/* The file of which this one is only a copy, as a rotation makes for a while; or NULL. */
RouxLogFile *roux_lineage_original(const RouxListing *listing, RouxLogFile *log);

#endif
