#include "build/increment.h"

#include "base/hash.h"
#include "base/reader.h"
#include "base/type.h"
#include "build/changes.h"
#include "build/drift.h"
#include "build/merge.h"
#include "build/new_files.h"
#include "build/period_rows.h"
#include "build/watermark.h"

/* Statements */

const char *roux_increment_keep_take(RouxIncrement *self, char *text)
{
    g_autofree char *owned = text;
    return g_string_chunk_insert(self->strings, owned);
}

RouxBuilder *roux_increment_ask(RouxIncrement *self, const char *sql, RouxError **err)
{
    return roux_reader_head_take(roux_conn_query(self->conn, sql, err), 1, err);
}

/* The number of the rows that meet a condition, or -1. */
static int64_t count_rows(RouxIncrement *self, const RouxTable *table, const char *condition,
                          RouxError **err)
{
    g_autoptr(RouxBuilder) count = roux_increment_ask(
        self, ROUX_SQL(self, "SELECT COUNT(*) FROM %s WHERE %s", table->sql, condition), err);
    return count ? roux_column_value(count->batch.columns, 0).i64 : -1;
}

bool roux_increment_any(RouxIncrement *self, const RouxTable *table, const char *condition,
                        bool *found, RouxError **err)
{
    const char *sql = ROUX_SQL(self, "SELECT 1 AS found FROM %s WHERE %s %s", table->sql, condition,
                               roux_sql_limit(self->conn->dialect, 1).text);
    g_autoptr(RouxBuilder) row = roux_increment_ask(self, sql, err);
    *found = row && row->batch.n_rows;
    return row != NULL;
}

bool roux_increment_delete(RouxIncrement *self, RouxTable *table, const char *condition,
                           RouxError **err)
{
    int64_t n_rows = table->n_rows ? count_rows(self, table, condition, err) : 0;
    if (n_rows <= 0)
        return n_rows == 0;
    table->n_rows -= n_rows;
    self->has_changed |= table == &self->table;
    return (table != &self->table || roux_changes_note(self, table, condition, err)) &&
           roux_conn_execute(self->conn,
                             ROUX_SQL(self, "DELETE FROM %s WHERE %s", table->sql, condition), err);
}

bool roux_increment_insert(RouxIncrement *self, const char *condition, const char *more_names,
                           const char *more, RouxError **err)
{
    int64_t n_rows =
        condition ? count_rows(self, &self->batch, condition, err) : self->batch.n_rows;
    if (n_rows <= 0)
        return n_rows == 0;
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    for (size_t i = 0; i < self->batch.columns->n_fields; i++) {
        const char *name = self->batch.columns->fields[i].name;
        roux_sql_append(values, self->conn->dialect, "%s%I", i ? ", " : "", name);
        roux_sql_append(names, self->conn->dialect, "%s%I", i ? ", " : "",
                        roux_table_field(&self->table, name, NULL)->name);
    }
    self->table.n_rows += n_rows;
    self->has_changed = true;
    return roux_conn_execute(self->conn,
                             ROUX_SQL(self, "INSERT INTO %s (%s%s) SELECT %s%s FROM %s WHERE %s",
                                      self->table.sql, names->str, more_names, values->str, more,
                                      self->batch.sql, condition ? condition : "1 = 1"),
                             err);
}

bool roux_increment_blame(const RouxIncrement *self, const char *option, RouxError **err)
{
    roux_recipe_blame(self->session->recipe, option, err);
    return roux_error_wrap(err, "option \"%s\"", option);
}

const RouxField *roux_table_field(const RouxTable *table, const char *name, RouxError **err)
{
    long column = roux_schema_require(table->columns, name, err);
    return column < 0 ? NULL : &table->columns->fields[column];
}

static void name_table(RouxIncrement *self, const char *name)
{
    self->table.name = g_string_chunk_insert(self->strings, name);
    self->table.sql =
        ROUX_SQL(self, "%T", roux_conn_schema_of(self->conn, &self->output->place), name);
}

static char *hash_indexes(const RouxRecipe *recipe)
{
    g_autoptr(json_t) both =
        json_pack("[O? O? s?]", json_object_get(roux_recipe_options(recipe), "indexes"),
                  recipe->writing.key, recipe->writing.partition_column);
    return roux_hash_json(both);
}

bool roux_increment_stage(RouxIncrement *self, RouxStageRequest request, RouxError **err)
{
    const RouxRecipe *recipe = self->session->recipe;
    RouxStage stage = {0};
    request.place = self->output->place;
    request.n_indexes = recipe->indexes->len;
    request.indexes = (const RouxIndex *)(void *)recipe->indexes->data;
    if (!roux_conn_stage(self->conn, &request, &stage, err))
        return false;
    name_table(self, stage.name);
    roux_schema_free(self->table.columns);
    self->table.columns = g_steal_pointer(&stage.schema);
    self->table.n_rows = stage.n_rows;
    self->is_staged = self->has_changed = true;
    self->is_reshaped = false;
    roux_stage_clear(&stage);
    return true;
}

/* Starting */

static const char *mode_of(const RouxEntry *entry)
{
    return roux_options_text(json_object_get(entry->record, "increment"), "write", "replace");
}

/* Those of the other ways can be made again from the inputs. */
static bool gathers_rows(const char *mode)
{
    return g_strv_contains((const char *const[]){"append", "merge", "history", NULL}, mode);
}

bool roux_increment_check_mode(const RouxRecipe *recipe, const RouxEntry *entry, RouxError **err)
{
    const char *before = mode_of(entry), *now = roux_write_mode_name(recipe->writing.mode);
    bool has_history = g_str_equal(before, "history") || g_str_equal(now, "history");
    if (!entry->exists || !gathers_rows(before) || g_str_equal(before, now) ||
        (gathers_rows(now) && !has_history))
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED,
                   "\"%s\" holds rows gathered by write = \"%s\", which \"%s\" would discard",
                   roux_recipe_output(recipe, 0), before, now);
    return roux_error_hint(err, "To discard them, build it with --full-refresh.");
}

static bool check_connection(const RouxIncrement *self, RouxError **err)
{
    RouxWriteMode mode = self->writing->mode;
    bool repeats_safely = mode == ROUX_WRITE_MERGE || mode == ROUX_WRITE_PARTITIONS;
    const RouxGuarantees *guarantees = &self->conn->guarantees;
    if (guarantees->amends && (repeats_safely || guarantees->one_commit))
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED, "connection \"%s\" cannot do \"%s\": %s cannot %s",
                   self->output->connection->name, roux_write_mode_name(mode), self->conn->server,
                   guarantees->amends ? "commit a new table and its ledger row together"
                                      : "change a table and its ledger row in one transaction");
    roux_error_hint(err, guarantees->amends
                             ? "Use write = \"merge\" with a key, or replace the table whole."
                             : "Replace the table whole, or keep it on another connection.");
    return roux_recipe_blame(self->session->recipe,
                             mode == ROUX_WRITE_PARTITIONS ? "partition" : "write", err);
}

/* A crash has cost the record, but the rows are whole. */
static bool measure_table(RouxIncrement *self, RouxError **err)
{
    g_autoptr(RouxReader) rows = roux_reader_settle_take(
        roux_conn_query(self->conn, ROUX_SQL(self, "SELECT * FROM %s WHERE 1 = 0", self->table.sql),
                        err),
        NULL, err);
    if (!rows)
        return false;
    self->table.columns = roux_schema_copy(rows->schema);
    self->table.n_rows = count_rows(self, &self->table, "1 = 1", err);
    return self->table.n_rows >= 0;
}

static bool adopt_table(RouxIncrement *self, const RouxEntry *entry, RouxError **err)
{
    bool goes_on =
        self->writing->mode == ROUX_WRITE_PARTITIONS
            ? json_equal(json_object_get(self->state, "layout"),
                         json_object_get(json_object_get(entry->record, "increment"), "layout"))
            : !entry->record || gathers_rows(mode_of(entry));
    if (!entry->exists || !goes_on)
        return true;
    name_table(self, self->output->place.name);
    if (!entry->record)
        return measure_table(self, err);
    json_object_update_new(self->state,
                           json_deep_copy(json_object_get(entry->record, "increment")));
    self->table.n_rows = roux_options_integer(entry->record, "rows", 0);
    self->table.columns = roux_schema_from_json(json_object_get(entry->record, "types"), err);
    return self->table.columns != NULL;
}

RouxIncrement *roux_increment_new(RouxSession *session, const RouxEntry *entry, bool afresh,
                                  RouxError **err)
{
    const RouxRecipe *recipe = session->recipe;
    const RouxDataset *output = recipe->outputs->pdata[0];
    RouxIncrement *self = g_new(RouxIncrement, 1);
    *self = (RouxIncrement){session,
                            &recipe->writing,
                            output,
                            roux_session_conn(session, output->connection, ROUX_ACCESS_WRITE, err),
                            g_string_chunk_new(4096),
                            json_object(),
                            .bound.is_null = true,
                            .changed_files = g_ptr_array_new()};
    g_autofree char *periods =
        self->writing->partition_column ? roux_periods_name(&self->writing->periods) : NULL;
    if (periods)
        json_object_set_new(self->state, "layout",
                            json_pack("[ss]", self->writing->partition_column, periods));
    if (!self->conn || !check_connection(self, err) || !(afresh || adopt_table(self, entry, err)) ||
        !roux_new_files_choose(self, err) || !roux_watermark_start(self, err)) {
        roux_increment_free(self);
        return NULL;
    }
    g_autofree char *indexes = hash_indexes(recipe);
    self->is_reshaped = !g_str_equal(indexes, roux_options_text(self->state, "indexes", ""));
    json_object_set_new(self->state, "indexes", json_string(indexes));
    json_object_set_new(self->state, "write",
                        json_string(roux_write_mode_name(recipe->writing.mode)));
    return self;
}

void roux_increment_free(RouxIncrement *self)
{
    if (!self)
        return;
    roux_schema_free(self->table.columns);
    roux_schema_free(self->batch.columns);
    roux_schema_free(self->keys.columns);
    json_decref(self->state);
    json_decref(self->files);
    g_ptr_array_unref(self->changed_files);
    g_string_chunk_free(self->strings);
    g_free(self);
}

/* Applying */

static bool append(RouxIncrement *self, RouxError **err)
{
    return roux_watermark_advance(self, "1 = 1", err) && roux_new_files_withdraw(self, err) &&
           (self->is_first || (roux_changes_note(self, &self->batch, "1 = 1", err) &&
                               roux_increment_insert(self, NULL, "", "", err)));
}

static bool apply_batch(RouxIncrement *self, RouxError **err)
{
    switch (self->writing->mode) {
    case ROUX_WRITE_APPEND:
        return append(self, err);
    case ROUX_WRITE_PARTITIONS:
        return roux_period_rows_replace(self, err);
    default:
        return roux_merge(self, err);
    }
}

bool roux_increment_apply(RouxIncrement *self, RouxError **err)
{
    if (self->session->stages_in_doubt && self->batch.name &&
        (self->batch.n_rows = count_rows(self, &self->batch, "1 = 1", err)) < 0)
        return false;
    if (self->writing->key && self->batch.name && !roux_merge_prepare(self, err))
        return false;
    if (!self->is_first && !roux_drift_open_table(self, err))
        return false;
    roux_changes_begin(self);
    if (self->batch.name && !apply_batch(self, err))
        return false;
    if (self->is_first)
        self->table.n_rows = self->batch.n_rows;
    RouxStage *stage = roux_session_stage(self->session, self->output);
    roux_stage_clear(stage);
    *stage = (RouxStage){roux_schema_copy(self->table.columns), self->table.n_rows,
                         g_strdup(self->table.name)};
    return true;
}
