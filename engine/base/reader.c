#include "base/reader.h"

RouxRead roux_reader_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    return reader->next(reader, batch, err);
}

void roux_reader_close(RouxReader *reader)
{
    if (reader)
        reader->close(reader);
}

bool roux_reader_drain(RouxReader *reader, RouxBatchWatcher watch, void *data, RouxError **err)
{
    const RouxBatch *batch;
    RouxRead read;
    while ((read = roux_reader_next(reader, &batch, err)) == ROUX_READ_BATCH)
        if (watch && !watch(data, batch, err))
            return false;
    return read == ROUX_READ_END;
}

typedef struct {
    RouxReader reader;
    const RouxBatch *batch; /* NULL once it has been read */
} BatchReader;

static RouxRead batch_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    (void)err;
    *batch = g_steal_pointer(&((BatchReader *)reader)->batch);
    return *batch && (*batch)->n_rows ? ROUX_READ_BATCH : ROUX_READ_END;
}

static void batch_close(RouxReader *reader)
{
    g_free(reader);
}

RouxReader *roux_reader_of_batch(const RouxBatch *batch)
{
    BatchReader *self = g_new(BatchReader, 1);
    *self = (BatchReader){{batch->schema, false, batch_next, batch_close}, batch};
    return &self->reader;
}

typedef struct {
    RouxReader reader;
    RouxReader *source;
    RouxBatchWatcher watch;
    void *data;
} WatchedReader;

static RouxRead watched_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    WatchedReader *self = (WatchedReader *)reader;
    RouxRead read = roux_reader_next(self->source, batch, err);
    return read != ROUX_READ_BATCH || self->watch(self->data, *batch, err) ? read
                                                                           : ROUX_READ_FAILED;
}

static void watched_close(RouxReader *reader)
{
    roux_reader_close(((WatchedReader *)reader)->source);
    g_free(reader);
}

RouxReader *roux_reader_watch_take(RouxReader *source, RouxBatchWatcher watch, void *data)
{
    if (!source)
        return NULL;
    WatchedReader *self = g_new(WatchedReader, 1);
    *self = (WatchedReader){
        {source->schema, source->unsettled, watched_next, watched_close}, source, watch, data};
    return &self->reader;
}

typedef struct {
    RouxReader reader;
    RouxReader *source;
    size_t rows_left;
    bool *cut;
    RouxBatch batch;
} LimitedReader;

static RouxRead limited_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    LimitedReader *self = (LimitedReader *)reader;
    RouxRead read = *self->cut ? ROUX_READ_END : roux_reader_next(self->source, batch, err);
    if (read != ROUX_READ_BATCH)
        return read;
    self->batch = **batch;
    *self->cut = self->batch.n_rows > self->rows_left;
    self->batch.n_rows = MIN(self->batch.n_rows, self->rows_left);
    self->rows_left -= self->batch.n_rows;
    *batch = &self->batch;
    return self->batch.n_rows ? ROUX_READ_BATCH : ROUX_READ_END;
}

static void limited_close(RouxReader *reader)
{
    roux_reader_close(((LimitedReader *)reader)->source);
    g_free(reader);
}

RouxReader *roux_reader_limit_take(RouxReader *source, size_t n_rows, bool *cut)
{
    *cut = false;
    if (!source)
        return NULL;
    LimitedReader *self = g_new(LimitedReader, 1);
    *self = (LimitedReader){
        {source->schema, source->unsettled, limited_next, limited_close}, source, n_rows, cut, {0}};
    return &self->reader;
}
