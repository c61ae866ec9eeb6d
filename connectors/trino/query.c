#include "connectors/trino/query.h"

#include "connectors/trino/reader.h"
#include "connectors/trino/source.h"
#include "sql/lexer.h"

/* A query may fail after it has given rows. */
typedef struct {
    RouxReader reader;
    RouxReader *rows;
    RouxTrinoSource *source;
} QueryReader;

static RouxRead query_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    QueryReader *self = (QueryReader *)reader;
    RouxRead read = roux_reader_next(self->rows, batch, err);
    if (read == ROUX_READ_FAILED)
        roux_trino_source_blame(self->source, 0, err);
    return read;
}

static void query_close(RouxReader *reader)
{
    QueryReader *self = (QueryReader *)reader;
    roux_reader_close(self->rows);
    roux_trino_source_free(self->source);
    g_free(self);
}

static bool only_reads(const RouxTrinoSource *source)
{
    if (source->statement->is_query)
        return true;
    g_autoptr(GArray) tokens =
        roux_sql_tokenize(&roux_trino_dialect, roux_rewrite_text(source->rewrite), NULL);
    const RouxToken *at = &g_array_index(tokens, RouxToken, 0);
    if (roux_token_is(at, "explain"))
        return !roux_token_is(at + 1, "analyze");
    return roux_token_is(at, "show describe desc use reset") ||
           roux_token_skip(&at, "set session") || roux_token_skip(&at, "set time zone");
}

static bool check_allowed(const RouxTrinoSource *source, RouxError **err)
{
    if (!source->trino->read_only || only_reads(source))
        return true;
    roux_error_set(err, ROUX_ERROR_SQL,
                   "the connection is read-only, and this statement may write");
    roux_error_hint(err, "Run it on a connection without read_only.");
    return roux_error_sql(err, source->sql, (long)source->statement->span.start);
}

RouxReader *roux_trino_query(RouxConn *conn, const char *sql, RouxError **err)
{
    g_autoptr(RouxTrinoSource) source = roux_trino_source_new((RouxTrino *)conn, sql, err);
    if (!source || !check_allowed(source, err))
        return NULL;
    g_autoptr(RouxTrinoStatement) statement =
        roux_trino_source_start(source, (RouxAffixes){"", ""}, err);
    g_autoptr(RouxSchema) schema =
        statement ? roux_trino_source_schema(source, statement, err) : NULL;
    if (!schema)
        return NULL;
    RouxReader *rows = roux_trino_reader_take(g_steal_pointer(&statement), schema);
    QueryReader *self = g_new(QueryReader, 1);
    *self = (QueryReader){
        {rows->schema, false, query_next, query_close}, rows, g_steal_pointer(&source)};
    return &self->reader;
}
