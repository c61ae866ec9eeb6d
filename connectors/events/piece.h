/* Rows of a file that are set aside, under its head, for the files connector to read. */
#ifndef ROUX_CONNECTORS_EVENTS_PIECE_H
#define ROUX_CONNECTORS_EVENTS_PIECE_H

#include "connectors/events/feed.h"

typedef struct RouxPiece RouxPiece;

/* `source.options` name the format. The first bytes that are added are the head of its start. */
RouxPiece *roux_piece_new(RouxFeedSource source, RouxMonitor *monitor, RouxError **err);
void roux_piece_free(RouxPiece *piece);

bool roux_piece_add(RouxPiece *piece, const char *bytes, size_t length, int64_t n_lines,
                    RouxError **err);
/* Gives the rows to the intake, and moves `*position` past them. Until there is a row to tell the
 * header by, all is held. */
bool roux_piece_flush(RouxPiece *piece, RouxIntake *intake, RouxFeedPosition *position,
                      RouxError **err);

#endif
