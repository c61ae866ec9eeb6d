/* RouxReadRequest's `traced`, for a connector that does not trace its own rows. */
#ifndef ROUX_CONNECTION_TRACED_READER_H
#define ROUX_CONNECTION_TRACED_READER_H

#include "base/base.h"

/* Ends each row with `origin`, which must outlive the reader, and the row's number from 1. Passes
 * NULL through. */
RouxReader *roux_traced_reader_take(RouxReader *source, const char *origin);

#endif
