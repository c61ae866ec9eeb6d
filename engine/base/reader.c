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
