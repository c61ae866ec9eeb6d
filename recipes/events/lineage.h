/* Which file each mark is for. Content decides, since a rotation may rename a file, copy it or zip
 * it. Names and inodes only choose between files that start alike, as short ones may by chance. */
#ifndef ROUX_RECIPES_EVENTS_LINEAGE_H
#define ROUX_RECIPES_EVENTS_LINEAGE_H

#include "recipes/events/listing.h"

/* Gives each file its mark, if it has one, and an origin if its new lines are to be taken. A mark
 * without a file is then `is_gone`, unless its file may be one that is still being zipped. */
void roux_lineage_trace(RouxLogListing *listing, RouxMonitor *monitor);
/* Whether each file is just what was taken under its name, as in a copy of the whole folder. */
bool roux_lineage_is_only_copied(const RouxLogListing *listing);

#endif
