#include "build/batch.h"

#include "base/reader.h"
#include "base/type.h"
#include "build/period_rows.h"
#include "build/watermark.h"

#define KEYS_TABLE "_roux_keys"
#define RETYPED_TABLE "_roux_batch_retyped"

bool roux_batch_fill(RouxIncrement *self, RouxTable *table, const char *name,
                     const RouxStageRequest *request, RouxError **err)
{
    RouxStage filled = {0};
    roux_session_claim_scratch(self->session, self->output->connection, name);
    if (!roux_conn_fill_temporary(self->conn, name, request, &filled, err))
        return false;
    roux_schema_free(table->columns);
    *table = (RouxTable){name, ROUX_SQL(self, "%I", name), g_steal_pointer(&filled.schema),
                         filled.n_rows};
    roux_stage_clear(&filled);
    return true;
}

bool roux_batch_try(RouxIncrement *self, const char *sql, bool *was_refused, RouxError **err)
{
    g_autoptr(RouxError) error = NULL;
    bool ran = roux_conn_execute(self->conn, sql, &error);
    if (!ran && (error->code == ROUX_ERROR_CONNECTION || error->code == ROUX_ERROR_IO ||
                 roux_error_root(error)->is_transient))
        return roux_error_take(err, g_steal_pointer(&error));
    if (was_refused)
        *was_refused = !ran;
    return roux_monitor_check(self->session->monitor, err);
}

/* They are read before the batch, so a row that comes between the two is not taken for gone. */
static bool read_all_keys(RouxIncrement *self, const RouxBound *bound, const RouxSchema *columns,
                          RouxError **err)
{
    g_autoptr(RouxSchema) types = roux_schema_new();
    g_autoptr(GString) sql = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(self->writing->key); i++) {
        const char *key = json_string_value(json_array_get(self->writing->key, i));
        const RouxField *ours = roux_table_field(&self->table, key, err);
        long theirs = ours ? roux_schema_require(columns, key, err) : -1;
        if (theirs < 0)
            return roux_error_wrap(err, "option \"key\"");
        roux_sql_append(sql, bound->conn->dialect, "%s %I", i ? "," : "SELECT",
                        columns->fields[theirs].name);
        if (!roux_type_equal(ours->type, columns->fields[theirs].type) ||
            bound->conn->dialect->typed_by_value)
            roux_schema_add(types, ours->name, ours->type);
    }
    g_string_append_printf(sql, " FROM (%s) q", bound->text);
    if (bound->conn == self->conn)
        return roux_batch_fill(self, &self->keys, KEYS_TABLE,
                               &(RouxStageRequest){.query = sql->str, .types = types}, err);
    g_autoptr(RouxReader) rows = roux_reader_settle_take(
        roux_session_count_take(self->session, roux_conn_query(bound->conn, sql->str, err)), types,
        err);
    return rows &&
           roux_batch_fill(self, &self->keys, KEYS_TABLE, &(RouxStageRequest){.rows = rows}, err);
}

bool roux_batch_narrow(RouxIncrement *self, RouxBound *bound, RouxError **err)
{
    bool by_period = self->writing->partition_column && !self->session->params_were_read;
    if (!by_period && (self->bound.is_null || self->reads_all))
        return true;
    g_autoptr(RouxSchema) columns = roux_bound_columns(bound, err);
    if (!columns)
        return false;
    const RouxDialect *dialect = bound->conn->dialect;
    const char *name = by_period ? self->writing->partition_column : self->writing->cursor;
    long column = roux_schema_find(columns, name);
    const RouxField *field = column < 0 ? NULL : &columns->fields[column];
    g_autofree char *condition = !field      ? NULL
                                 : by_period ? roux_period_rows_push_down(self, dialect, field)
                                             : roux_watermark_push_down(self, dialect, field);
    if (!condition)
        return true;
    if (by_period && !roux_period_rows_check_sample(
                         self, bound->conn, ROUX_SQL(self, "(%s) q", bound->text), field, err))
        return false;
    self->is_narrowed = !by_period;
    bound->narrowed = g_strdup_printf("SELECT * FROM (%s) q WHERE %s", bound->text, condition);
    return !self->writing->delete_missing || read_all_keys(self, bound, columns, err) ||
           roux_bound_blame(bound, err);
}

bool roux_batch_receive(RouxIncrement *self, const RouxStageRequest *request, RouxStage *stage,
                        RouxError **err)
{
    self->is_first |= !self->table.name && self->writing->mode != ROUX_WRITE_HISTORY;
    if (!(self->is_first ? roux_increment_stage(self, *request, err)
                         : roux_batch_fill(self, &self->batch, ROUX_BATCH_TABLE, request, err)))
        return false;
    if (self->is_first) {
        roux_schema_free(self->batch.columns);
        self->batch = self->table;
        self->batch.columns = roux_schema_copy(self->table.columns);
    }
    *stage = (RouxStage){roux_schema_copy(self->batch.columns), self->batch.n_rows,
                         g_strdup(self->batch.name)};
    return true;
}

bool roux_batch_retype(RouxIncrement *self, const RouxSchema *types, RouxError **err)
{
    RouxStageRequest request = {.query = ROUX_SQL(self, "SELECT * FROM %s", self->batch.sql),
                                .types = types};
    return roux_batch_fill(self, &self->batch, RETYPED_TABLE, &request, err);
}

void roux_batch_forget(RouxIncrement *self)
{
    roux_schema_free(self->batch.columns);
    roux_schema_free(self->keys.columns);
    self->batch = self->keys = (RouxTable){0};
    self->is_first = self->is_narrowed = false;
}
