#include "base/reader.h"

#include "base/spool.h"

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

static RouxRead batch_next(RouxReader *reader, const RouxBatch **batch,
                           G_GNUC_UNUSED RouxError **err)
{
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

bool roux_count_rows(void *n_rows, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    *(int64_t *)n_rows += (int64_t)batch->n_rows;
    return true;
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

typedef struct {
    RouxSpool *spool;
    size_t rows_left;
} Head;

static bool add_to_head(void *data, const RouxBatch *batch, RouxError **err)
{
    Head *head = data;
    RouxBatch first = {batch->schema, MIN(batch->n_rows, head->rows_left), batch->columns};
    head->rows_left -= first.n_rows;
    return first.n_rows == 0 || roux_spool_add(head->spool, &first, err);
}

static bool collect(void *builder, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    roux_builder_append_batch(builder, batch);
    return true;
}

bool roux_reader_collect(RouxReader *reader, RouxBuilder *builder, RouxError **err)
{
    return roux_reader_drain(reader, collect, builder, err);
}

RouxSchema *roux_reader_columns_take(RouxReader *source, RouxError **err)
{
    g_autoptr(RouxReader) rows = source;
    return rows && roux_reader_drain(rows, NULL, NULL, err) ? roux_schema_copy(rows->schema) : NULL;
}

RouxBuilder *roux_reader_head_take(RouxReader *source, size_t n_rows, RouxError **err)
{
    g_autoptr(RouxReader) all = source;
    g_autoptr(RouxSpool) spool = all ? roux_spool_new(all->schema) : NULL;
    if (!all || !roux_reader_drain(all, add_to_head, &(Head){spool, n_rows}, err))
        return NULL;
    g_autoptr(RouxReader) rows =
        roux_reader_settle_take(roux_spool_read_take(g_steal_pointer(&spool)), NULL, err);
    g_autoptr(RouxBuilder) builder = rows ? roux_builder_new(rows->schema) : NULL;
    bool is_whole =
        rows && roux_reader_collect(rows, builder, err) && roux_builder_finish(builder, err);
    return is_whole ? g_steal_pointer(&builder) : NULL;
}
