#include "connection/query_reader.h"

#include "base/packed.h"
#include "base/spool.h"

typedef struct {
    RouxReader reader;
    RouxConn *conn;
    RouxSchema *schema;
    RouxReader *source; /* the connector's reader, then a spool's; NULL after the end */
    RouxError *failure;
    /* A copy of the last batch, which must outlive the connector's if the reader is parked. */
    GString *record;
    RouxColumn *columns;
    RouxBatch batch;
} QueryReader;

static void close_source(QueryReader *self)
{
    g_clear_pointer(&self->source, roux_reader_close);
    if (self->conn)
        self->conn->open_reader = NULL;
    self->conn = NULL;
}

static RouxRead query_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    QueryReader *self = (QueryReader *)reader;
    if (self->failure) {
        roux_error_take(err, g_steal_pointer(&self->failure));
        return ROUX_READ_FAILED;
    }
    RouxRead read = self->source ? roux_reader_next(self->source, batch, err) : ROUX_READ_END;
    if (read != ROUX_READ_BATCH) {
        close_source(self);
    } else if (self->conn) {
        roux_batch_pack(self->record, *batch);
        self->batch = roux_batch_unpack(self->record, self->schema, self->columns);
        *batch = &self->batch;
    }
    return read;
}

static void query_close(RouxReader *reader)
{
    QueryReader *self = (QueryReader *)reader;
    close_source(self);
    roux_error_free(self->failure);
    roux_schema_free(self->schema);
    g_string_free(self->record, true);
    g_free(self->columns);
    g_free(self);
}

RouxReader *roux_query_reader_take(RouxConn *conn, RouxReader *source)
{
    if (!source)
        return NULL;
    QueryReader *self = g_new0(QueryReader, 1);
    self->conn = conn;
    self->source = source;
    self->schema = roux_schema_copy(source->schema);
    self->record = g_string_new(NULL);
    self->columns = g_new0(RouxColumn, self->schema->n_fields);
    self->reader = (RouxReader){self->schema, source->unsettled, query_next, query_close};
    conn->open_reader = &self->reader;
    return &self->reader;
}

void roux_query_reader_park(RouxConn *conn)
{
    QueryReader *self = (QueryReader *)conn->open_reader;
    if (!self)
        return;
    RouxReader *rest = roux_spool_all_take(g_steal_pointer(&self->source), &self->failure);
    close_source(self);
    self->source = rest;
}
