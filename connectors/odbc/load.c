#include "connectors/odbc/load.h"

#include <xxhash.h>

#include "base/reader.h"
#include "base/type.h"
#include "connectors/odbc/insert.h"
#include "connectors/odbc/query.h"

static char *list_columns(const RouxOdbc *self, const RouxSchema *schema, RouxError **err)
{
    for (size_t i = 0; i < schema->n_fields; i++) {
        const RouxField *field = &schema->fields[i];
        if (self->column_types[field->type.kind])
            continue;
        roux_error_set(err, ROUX_ERROR_LIMIT, "column \"%s\" is %s, a type that %s's driver lacks",
                       field->name, roux_type_name(field->type).text, self->dialect.name);
        roux_error_hint(err, "Declare it in `types` as another, such as text.");
        return NULL;
    }
    RouxDialect of_tables = self->dialect;
    memcpy(of_tables.type_names, self->column_types, sizeof of_tables.type_names);
    g_autoptr(GString) sql = g_string_new(NULL);
    return roux_sql_columns(sql, &of_tables, schema, err)
               ? g_string_free(g_steal_pointer(&sql), false)
               : NULL;
}

bool roux_odbc_create_table(RouxOdbc *self, const char *table_sql, const RouxSchema *schema,
                            RouxError **err)
{
    g_autofree char *columns = list_columns(self, schema, err);
    return columns && roux_odbc_run_take(self,
                                         g_strjoin(" ", "CREATE TABLE", table_sql, columns,
                                                   self->vendor->table_options, NULL),
                                         err);
}

/* Adds a batch to a checksum for each column, in which the order of rows does not count. */
static bool add_to_sums(void *data, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    uint64_t *sums = data;
    for (size_t i = 0; i < batch->schema->n_fields; i++) {
        for (size_t row = 0; row < batch->n_rows; row++) {
            RouxValue value = roux_column_value(&batch->columns[i], row);
            if (value.is_null)
                sums[i]++;
            else if (roux_kind_has_bytes(value.type.kind))
                sums[i] += XXH3_64bits(value.text.bytes, value.text.length);
            else
                sums[i] += XXH3_64bits(&value.i64, sizeof value.i64);
        }
    }
    return true;
}

/* An unknown database may drop fractions of a second, or letters, and say nothing. */
static bool check_kept(RouxOdbc *self, const char *table_sql, const RouxSchema *schema,
                       const uint64_t *sent, RouxError **err)
{
    g_autofree char *sql = g_strconcat("SELECT * FROM ", table_sql, NULL);
    g_autofree uint64_t *kept = g_new0(uint64_t, schema->n_fields);
    g_autoptr(RouxReader) rows =
        roux_reader_cast_take(roux_odbc_query(&self->base, sql, err), schema);
    if (!rows || !roux_reader_drain(rows, add_to_sums, kept, err))
        return false;
    for (size_t i = 0; i < schema->n_fields; i++) {
        const RouxField *field = &schema->fields[i];
        if (kept[i] == sent[i])
            continue;
        roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" has values that %s changes in type %s",
                       field->name, self->dialect.name, self->column_types[field->type.kind]);
        return roux_error_hint(err, "Declare it in `types` as another, such as text or blob.");
    }
    return true;
}

typedef struct {
    RouxOdbcInserter *inserter;
    uint64_t *sums; /* NULL if the rows are not to be read back */
    int64_t n_rows;
} Loading;

static bool load_batch(void *data, const RouxBatch *batch, RouxError **err)
{
    Loading *loading = data;
    loading->n_rows += (int64_t)batch->n_rows;
    return (!loading->sums || add_to_sums(loading->sums, batch, err)) &&
           roux_odbc_insert(loading->inserter, batch, err);
}

bool roux_odbc_load(RouxOdbc *self, const char *table_sql, RouxReader *rows, int64_t *n_rows,
                    RouxError **err)
{
    if (!roux_odbc_begin(self, err))
        return false;
    g_autofree uint64_t *sums =
        self->vendor->is_tamed ? NULL : g_new0(uint64_t, rows->schema->n_fields);
    Loading loading = {roux_odbc_inserter_new(self, table_sql, rows->schema), sums, 0};
    bool sent = roux_reader_drain(rows, load_batch, &loading, err);
    roux_odbc_inserter_free(loading.inserter);
    *n_rows = loading.n_rows;
    return roux_odbc_end(self, sent, err) &&
           (!sums || check_kept(self, table_sql, rows->schema, sums, err));
}

static bool replace_temporary(RouxOdbc *self, const char *name, const char *columns,
                              RouxReader *rows, RouxError **err)
{
    g_autofree char *table_sql = roux_odbc_format(self, "%I", name);
    if (g_hash_table_remove(self->temporaries, name))
        roux_odbc_clean_up_take(self, g_strconcat("DROP TABLE ", table_sql, NULL));
    if (!roux_odbc_run_take(
            self, roux_odbc_expand(self->vendor->create_temporary, table_sql, columns), err))
        return false;
    g_hash_table_add(self->temporaries, g_strdup(name));
    int64_t n_rows = 0;
    return roux_odbc_load(self, table_sql, rows, &n_rows, err);
}

bool roux_odbc_load_temporary(RouxConn *conn, const char *name, RouxReader *rows, RouxError **err)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    g_autofree char *columns = list_columns(self, rows->schema, err);
    if (!columns)
        return false;
    roux_odbc_enter_schema(self);
    /* A temporary table may belong to the current schema, and be lost to sight on entering another.
     */
    if (self->settings->schema && !self->is_in_schema) {
        roux_odbc_run_take(self, roux_odbc_format(self, "CREATE SCHEMA %I", self->settings->schema),
                           NULL);
        roux_odbc_enter_schema(self);
    }
    if (!self->settings->read_only || !self->vendor->read_write)
        return replace_temporary(self, name, columns, rows, err);
    bool loaded = roux_odbc_run(self, self->vendor->read_write, err) &&
                  replace_temporary(self, name, columns, rows, err);
    roux_odbc_clean_up_take(self, g_strdup(self->vendor->read_only));
    return loaded;
}
