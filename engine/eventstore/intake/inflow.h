/* The bytes of a file or a pipe as they come, unzipped if they start as gzip does. zlib's own
 * reader would wait until it had filled its buffer. */
#ifndef ROUX_EVENTSTORE_INTAKE_INFLOW_H
#define ROUX_EVENTSTORE_INTAKE_INFLOW_H

#include "base/base.h"

typedef struct RouxInflow RouxInflow;

/* Borrows the descriptor, and the name that is for messages. */
RouxInflow *roux_inflow_new(int fd, const char *name);
void roux_inflow_free(RouxInflow *inflow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxInflow, roux_inflow_free)

/* The next bytes, which are valid until the next call. There are none if none came within
 * ROUX_POLL_MS. A gzip stream that is cut short is ROUX_ERROR_DATA. */
RouxRead roux_inflow_next(RouxInflow *inflow, const char **bytes, size_t *length, RouxError **err);
/* Of an ordinary file, whose start is at offset 0: what follows comes from `offset` on, counted
 * after unzipping. */
void roux_inflow_seek(RouxInflow *inflow, int64_t offset);
/* Of an ordinary file. */
bool roux_file_is_zipped(int fd);

#endif
