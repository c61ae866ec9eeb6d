/* An incremental output's log of the periods that its rows have left or entered.
 *
 * Its state has a "lineage", which is new whenever all rows may have changed, and a "serial" that
 * counts its builds. Under "changes", for each way in which a recipe follows it, is the serial at
 * which each period last changed; nothing is known of the builds up to "floor". */
#ifndef ROUX_BUILD_CHANGES_H
#define ROUX_BUILD_CHANGES_H

#include "build/increment.h"

void roux_changes_begin(RouxIncrement *self);
/* Notes the periods of the rows of the output, or of its batch, that meet a condition. */
bool roux_changes_note(RouxIncrement *self, const RouxTable *table, const char *condition,
                       RouxError **err);

/* Where an output with this record stands; NULL if it keeps no log. */
json_t *roux_changes_position(const json_t *record);
/* Appends to `periods` (int64_t) those that have changed since `position`. False if the log does
 * not say. */
bool roux_changes_since(const json_t *record, const json_t *position, const char *column,
                        const RouxPeriods *of, GArray *periods);

#endif
