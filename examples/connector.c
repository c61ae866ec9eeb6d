/* Builds the flow in the current folder, with a connector whose datasets are runs of numbers:
 *
 *   connection "numbers" { url = "series:" }
 *   dataset "digits" { connection = "numbers", first = 0, last = 9 } */
#include <inttypes.h>

#include <roux/roux.h>

#include "report.h"

static const RouxOptionSpec dataset_options[] = {
    {"first", ROUX_OPTION_INTEGER, true},
    {"last", ROUX_OPTION_INTEGER, true},
    {0},
};

static void *allocate(size_t size, RouxError **err)
{
    void *memory = calloc(1, size);
    if (!memory)
        roux_error_set(err, ROUX_ERROR_LIMIT, "out of memory");
    return memory;
}

typedef struct {
    RouxReader reader;
    RouxSchema *schema;
    RouxBuilder *builder;
    int64_t next, last;
    bool has_ended;
} Series;

static RouxRead series_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    Series *self = (Series *)reader;
    if (self->has_ended)
        return ROUX_READ_END;
    roux_builder_reset(self->builder);
    while (!self->has_ended && !roux_builder_is_full(self->builder)) {
        RouxValue n = roux_value_i64(ROUX_INTEGER, self->next);
        if (!roux_builder_add_row(self->builder, &n, err))
            return ROUX_READ_FAILED;
        self->has_ended = self->next == self->last;
        self->next += !self->has_ended;
    }
    *batch = roux_builder_finish(self->builder, err);
    return *batch ? ROUX_READ_BATCH : ROUX_READ_FAILED;
}

static void series_close(RouxReader *reader)
{
    Series *self = (Series *)reader;
    roux_builder_free(self->builder);
    roux_schema_free(self->schema);
    free(self);
}

static RouxReader *read_series(RouxConn *conn, const RouxReadRequest *request, RouxError **err)
{
    (void)conn;
    Series *self = allocate(sizeof *self, err);
    if (!self)
        return NULL;
    self->next = roux_options_integer(request->place.options, "first", 0);
    self->last = roux_options_integer(request->place.options, "last", 0);
    self->has_ended = self->next > self->last;
    self->schema = roux_schema_new();
    roux_schema_add(self->schema, "n", roux_type(ROUX_INTEGER));
    self->builder = roux_builder_new(self->schema);
    self->reader = (RouxReader){.schema = self->schema, .next = series_next, .close = series_close};
    return &self->reader;
}

/* When this changes, the recipes that read the dataset are stale. */
static char *version(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    (void)conn;
    enum { SIZE = 64 };
    char *text = allocate(SIZE, err);
    if (text)
        snprintf(text, SIZE, "%" PRId64 " to %" PRId64,
                 roux_options_integer(place->options, "first", 0),
                 roux_options_integer(place->options, "last", 0));
    return text;
}

static RouxConn *open_conn(const RouxConnSettings *settings, bool create, RouxMonitor *monitor,
                           RouxError **err)
{
    (void)settings, (void)create, (void)monitor;
    RouxConn *conn = allocate(sizeof *conn, err);
    if (conn)
        conn->server = "series";
    return conn;
}

static void close_conn(RouxConn *conn)
{
    free(conn);
}

static const RouxConnector series_connector = {
    .struct_size = sizeof(RouxConnector),
    .name = "series",
    .url_prefixes = (const char *const[]){"series:", NULL},
    .dataset_options = dataset_options,
    .open = open_conn,
    .close = close_conn,
    .read = read_series,
    .version = version,
};

int main(void)
{
    RouxError *error = NULL;
    RouxRegistry *registry = roux_registry_new();
    bool ok = roux_register_connector(registry, &series_connector, &error) &&
              build_with(registry, ".", &error);
    roux_registry_free(registry);
    return conclude(ok, error);
}
