/* Readers over other readers. A `_take` function owns its source even when it fails, and passes
 * a NULL source through, so that calls can be nested. */
#ifndef ROUX_BASE_READER_H
#define ROUX_BASE_READER_H

#include "base/builder.h"

/* Yields the rows under `schema`, column for column: renamed, and converted as roux_value_cast
 * does. Columns past its last are left out. The result is settled. */
RouxReader *roux_reader_cast_take(RouxReader *source, const RouxSchema *schema);

/* Calls `watch` with each batch; it fails the read by returning false. */
typedef bool (*RouxBatchWatcher)(void *data, const RouxBatch *batch, RouxError **err);
RouxReader *roux_reader_watch_take(RouxReader *source, RouxBatchWatcher watch, void *data);
/* A watcher that adds to an int64_t. */
bool roux_count_rows(void *n_rows, const RouxBatch *batch, RouxError **err);

/* Yields at most `n_rows`, and sets `*cut` if the source had more. */
RouxReader *roux_reader_limit_take(RouxReader *source, size_t n_rows, bool *cut);

/* Reads to the end, handing each batch to `watch`, which may be NULL. */
bool roux_reader_drain(RouxReader *reader, RouxBatchWatcher watch, void *data, RouxError **err);
/* Reads a settled reader to the end, appending its rows to a builder of its types. */
bool roux_reader_collect(RouxReader *reader, RouxBuilder *builder, RouxError **err);
/* Reads to the end, and gives a copy of the schema. It is for a query that has no rows. */
RouxSchema *roux_reader_columns_take(RouxReader *source, RouxError **err);
/* Reads to the end, and gives the first `n_rows`, settled, in a builder whose batch is finished. */
RouxBuilder *roux_reader_head_take(RouxReader *source, size_t n_rows, RouxError **err);

#endif
