/* Fills batches on a thread of its own, a few ahead of the thread that uses them. */
#ifndef ROUX_FILES_AHEAD_H
#define ROUX_FILES_AHEAD_H

#include "base/builder.h"

typedef struct RouxAhead RouxAhead;

/* Appends a batch's worth of rows to an empty builder; none at the end. */
typedef bool (*RouxFill)(void *data, RouxBuilder *builder, RouxError **err);

RouxAhead *roux_ahead_start(const RouxSchema *schema, RouxFill fill, void *data, RouxError **err);
/* As roux_reader_next. By the end or a failure, `fill` has returned for the last time. */
RouxRead roux_ahead_next(RouxAhead *ahead, const RouxBatch **batch, RouxError **err);
/* Waits for the batch that is being filled. */
void roux_ahead_stop(RouxAhead *ahead);

#endif
