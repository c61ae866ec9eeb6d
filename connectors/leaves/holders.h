/* Which leaves' folders are known to hold a table's events, so that a leaf which comes back with
 * another folder is not taken for whole.
 *
 * The connection's folder, `dir`, has a file ROUX_HOLDERS_FOLDER/IDENTITY/TABLE for each, with the
 * leaf's "url" and perhaps its "rows". As each is a file of its own, no process can undo what
 * another has noted. */
#ifndef ROUX_CONNECTORS_LEAVES_HOLDERS_H
#define ROUX_CONNECTORS_LEAVES_HOLDERS_H

#include "connectors/leaves/calls.h"

#define ROUX_HOLDERS_FOLDER ".leaf-folders"

/* After a leaf has taken a batch. */
void roux_holders_note_batch(const char *dir, const char *table, const RouxLeafCall *call);
/* Notes what each leaf has said of the table. Gives the folders that none of them has now, each
 * with "url", "rows" (0 if they are not known) and "reason". */
json_t *roux_holders_find_lost(const char *dir, const char *table, const RouxFleet *fleet,
                               const RouxLeafCalls *descriptions);
/* Replaces a file at once. A failure is ignored, as a reader may have no right to write there. */
void roux_leaves_remember(const char *path, const json_t *memory);

#endif
