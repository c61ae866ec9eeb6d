#include "build/merge.h"

#include "base/calendar.h"
#include "base/value.h"
#include "build/batch.h"
#include "build/changes.h"
#include "build/old_rows.h"
#include "build/watermark.h"

/* The table's rows in force whose keys are in the batch. IN lets the batch drive the index. */
static const char *in_batch(const RouxKeyedWrite *merge)
{
    RouxIncrement *self = merge->increment;
    if (merge->has_null_key)
        return ROUX_SQL(self, "%s AND EXISTS (SELECT 1 %s)", merge->current,
                        roux_keys_partners(merge, &self->table, &self->batch));
    return ROUX_SQL(self, "%s AND (%s) IN (SELECT %s FROM %s)", merge->current,
                    roux_keys_list(self, &self->table, "%I", ", "),
                    roux_keys_list(self, &self->batch, "%I", ", "), self->batch.sql);
}

/* One row to a key */

/* Gives the first key that several rows have, as text, or NULL. */
static bool find_repeated_key(RouxIncrement *self, const RouxTable *table, const char *condition,
                              char **key, RouxError **err)
{
    const char *keys = roux_keys_list(self, table, "%I", ", ");
    g_autoptr(RouxBuilder) row = roux_increment_ask(
        self,
        ROUX_SQL(self, "SELECT %s FROM %s WHERE %s GROUP BY %s HAVING COUNT(*) > 1 %s", keys,
                 table->sql, condition, keys, roux_sql_limit(self->conn->dialect, 1).text),
        err);
    if (!row || row->batch.n_rows == 0)
        return row != NULL;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < roux_keys_count(self); i++) {
        RouxValue value = roux_column_value(&row->batch.columns[i], 0);
        g_autofree char *shown = roux_value_excerpt(&value);
        g_string_append_printf(text, "%s%s = %s", i ? ", " : "", roux_keys_name(self, table, i),
                               shown);
    }
    *key = g_string_free(text, false);
    return true;
}

static bool keep_latest(const RouxKeyedWrite *merge, RouxError **err)
{
    RouxIncrement *self = merge->increment;
    RouxTable *batch = &self->batch;
    g_autofree char *key = NULL;
    if (!find_repeated_key(self, batch, "1 = 1", &key, err))
        return false;
    if (key && self->writing->cursor) {
        const char *cursor = roux_table_field(batch, self->writing->cursor, NULL)->name;
        const char *is_outdone = ROUX_SQL(self,
                                          "EXISTS (SELECT 1 %s AND (_roux_o.%I > %I.%I OR "
                                          "_roux_o.%I IS NOT NULL AND %I.%I IS NULL))",
                                          roux_keys_partners(merge, batch, batch), cursor,
                                          batch->name, cursor, cursor, batch->name, cursor);
        g_clear_pointer(&key, g_free);
        if (!roux_increment_delete(self, batch, is_outdone, err) ||
            !find_repeated_key(self, batch, "1 = 1", &key, err))
            return false;
    }
    if (!key)
        return true;
    roux_error_set(err, ROUX_ERROR_DATA, "several rows have the key %s%s", key,
                   self->writing->cursor ? ", and the same cursor" : "");
    roux_error_hint(
        err, "Add columns to the key, or give it a cursor that tells which row is the latest.");
    return roux_recipe_blame(self->session->recipe, "key", err);
}

/* Rows that were gathered under another key, or none, may not be told apart by this one. */
static bool adopt_key(const RouxKeyedWrite *merge, RouxError **err)
{
    RouxIncrement *self = merge->increment;
    g_autofree char *key = NULL;
    bool is_new = !json_equal(self->writing->key, json_object_get(self->state, "key"));
    json_object_set(self->state, "key", (json_t *)self->writing->key);
    if (is_new && !self->is_first &&
        !find_repeated_key(self, &self->table, merge->current, &key, err))
        return false;
    if (!key)
        return true;
    roux_error_set(err, ROUX_ERROR_DATA, "several rows of \"%s\" already have the key %s",
                   self->output->name, key);
    roux_error_hint(err, "Choose another key, or discard the gathered rows with --full-refresh.");
    return roux_recipe_blame(self->session->recipe, "key", err);
}

/* Changing rows */

/* A CASE is flat where a thousand ANDs would nest too deep. */
static bool drop_unchanged(const RouxKeyedWrite *merge, RouxError **err)
{
    RouxIncrement *self = merge->increment;
    const RouxDialect *dialect = self->conn->dialect;
    g_autoptr(GString) differs = g_string_new(NULL);
    for (size_t i = 0; i < self->batch.columns->n_fields; i++) {
        const RouxField *field = &self->batch.columns->fields[i];
        g_autoptr(GString) old = g_string_new(NULL);
        g_autoptr(GString) new = g_string_new(NULL);
        roux_sql_comparable(
            old, dialect,
            ROUX_SQL(self, "_roux_o.%I", roux_table_field(&self->table, field->name, NULL)->name),
            field->type.kind);
        roux_sql_comparable(new, dialect, ROUX_SQL(self, "%I.%I", self->batch.name, field->name),
                            field->type.kind);
        g_string_append_printf(differs, " WHEN %s <> %s OR (%s IS NULL) <> (%s IS NULL) THEN 1",
                               old->str, new->str, old->str, new->str);
    }
    return roux_increment_delete(self, &self->batch,
                                 ROUX_SQL(self,
                                          "EXISTS (SELECT 1 %s AND %s AND CASE%s ELSE 0 END = 0)",
                                          roux_keys_partners(merge, &self->batch, &self->table),
                                          merge->current, differs->str),
                                 err);
}

static bool update(const RouxKeyedWrite *merge, const char *assignments, const char *condition,
                   RouxError **err)
{
    RouxIncrement *self = merge->increment;
    self->has_changed = true;
    return roux_changes_note(self, &self->table, condition, err) &&
           roux_conn_execute(
               self->conn,
               ROUX_SQL(self, "UPDATE %s SET %s WHERE %s", self->table.sql, assignments, condition),
               err);
}

/* An UPDATE, since a DELETE would take with it what others have attached to the row. */
static bool upsert(const RouxKeyedWrite *merge, RouxError **err)
{
    RouxIncrement *self = merge->increment;
    const char *source = roux_keys_partners(merge, &self->table, &self->batch);
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    g_autoptr(GString) each = g_string_new(NULL);
    for (size_t i = 0; i < self->batch.columns->n_fields; i++) {
        const char *theirs = self->batch.columns->fields[i].name, *comma = i ? ", " : "";
        const char *ours = roux_table_field(&self->table, theirs, NULL)->name;
        roux_sql_append(names, self->conn->dialect, "%s%I", comma, ours);
        roux_sql_append(values, self->conn->dialect, "%s_roux_o.%I", comma, theirs);
        roux_sql_append(each, self->conn->dialect, "%s%I = (SELECT _roux_o.%I %s)", comma, ours,
                        theirs, source);
    }
    const char *assignments =
        self->conn->dialect->assigns_rows
            ? ROUX_SQL(self, "(%s) = (SELECT %s %s)", names->str, values->str, source)
            : each->str;
    return update(merge, assignments, in_batch(merge), err) &&
           roux_increment_insert(self,
                                 ROUX_SQL(self, "NOT EXISTS (SELECT 1 %s)",
                                          roux_keys_partners(merge, &self->batch, &self->table)),
                                 "", "", err);
}

/* The build's clock, in the type of valid_to; for a cursor that is no time, the watermark. */
static const char *closing_time(RouxIncrement *self, RouxError **err)
{
    RouxType type = roux_table_field(&self->table, ROUX_VALID_TO, NULL)->type;
    int64_t now_us = self->session->now_us;
    RouxValue now =
        roux_value_i64(type.kind, type.kind == ROUX_DATE ? roux_date_of(now_us) : now_us);
    g_autoptr(GString) sql = g_string_new(NULL);
    if (!roux_kind_is_time(type.kind) && !roux_watermark_value(self, &now, err))
        return NULL;
    return roux_sql_value(sql, self->conn->dialect, &now, err) ? ROUX_SQL(self, "%s", sql->str)
                                                               : NULL;
}

/* A version never ends before it starts, whatever the source's clock does. */
static bool close_versions(const RouxKeyedWrite *merge, const char *time, const char *condition,
                           RouxError **err)
{
    return update(merge,
                  ROUX_SQL(merge->increment,
                           ROUX_VALID_TO " = CASE WHEN %s > " ROUX_VALID_FROM
                                         " THEN %s ELSE " ROUX_VALID_FROM " END",
                           time, time),
                  condition, err);
}

static bool add_versions(const RouxKeyedWrite *merge, RouxError **err)
{
    RouxIncrement *self = merge->increment;
    const char *cursor = self->writing->cursor
                             ? roux_table_field(&self->batch, self->writing->cursor, NULL)->name
                             : NULL;
    const char *start =
        cursor ? ROUX_SQL(self, "%I.%I", self->batch.name, cursor) : closing_time(self, err);
    const char *end = cursor ? ROUX_SQL(self, "(SELECT _roux_o.%I %s)", cursor,
                                        roux_keys_partners(merge, &self->table, &self->batch))
                             : start;
    return start && close_versions(merge, end, in_batch(merge), err) &&
           roux_increment_insert(self, NULL, ", " ROUX_VALID_FROM,
                                 ROUX_SQL(self,
                                          ", COALESCE((SELECT MAX(_roux_o." ROUX_VALID_TO
                                          ") %s AND _roux_o." ROUX_VALID_TO " > %s), %s)",
                                          roux_keys_partners(merge, &self->batch, &self->table),
                                          start, start),
                                 err);
}

static bool remove_missing(RouxKeyedWrite merge, RouxError **err)
{
    RouxIncrement *self = merge.increment;
    const RouxTable *keys = self->keys.name ? &self->keys : &self->batch;
    if (!roux_keys_have_null(self, keys, &merge.has_null_key, err))
        return false;
    const char *is_gone = ROUX_SQL(self, "%s AND NOT EXISTS (SELECT 1 %s)", merge.current,
                                   roux_keys_partners(&merge, &self->table, keys));
    if (self->writing->mode != ROUX_WRITE_HISTORY)
        return roux_increment_delete(self, &self->table, is_gone, err);
    bool any = false;
    if (!roux_increment_any(self, &self->table, is_gone, &any, err))
        return false;
    const char *time = any ? closing_time(self, err) : NULL;
    return !any || (time && close_versions(&merge, time, is_gone, err));
}

static bool index_keys(RouxIncrement *self, const RouxTable *table, RouxError **err)
{
    g_autofree char *name = g_strconcat(table->name, "_key", NULL);
    /* It is only for speed, and not every database can index every column. */
    return roux_batch_try(self,
                          ROUX_SQL(self, "CREATE INDEX %I ON %s (%s)", name, table->sql,
                                   roux_keys_list(self, table, "%I", ", ")),
                          NULL, err);
}

bool roux_merge_prepare(RouxIncrement *self, RouxError **err)
{
    for (size_t i = 0; i < roux_keys_count(self); i++) {
        if (!roux_table_field(&self->batch,
                              json_string_value(json_array_get(self->writing->key, i)), err))
            return roux_increment_blame(self, "key", err);
    }
    if ((!self->is_first && !index_keys(self, &self->batch, err)) ||
        (self->keys.name && !index_keys(self, &self->keys, err)))
        return false;
    return !self->is_narrowed || roux_old_rows_check_read(roux_merge_of(self), err);
}

bool roux_merge(RouxIncrement *self, RouxError **err)
{
    bool keeps_history = self->writing->mode == ROUX_WRITE_HISTORY;
    RouxKeyedWrite merge = roux_merge_of(self);
    if (!adopt_key(&merge, err) ||
        (self->writing->delete_missing && !self->is_first && !remove_missing(merge, err)) ||
        !roux_keys_have_null(self, &self->batch, &merge.has_null_key, err) ||
        !roux_old_rows_drop(&merge, err) || !keep_latest(&merge, err))
        return false;
    if (self->is_first)
        return true;
    if (!drop_unchanged(&merge, err))
        return false;
    return self->batch.n_rows == 0 || (roux_changes_note(self, &self->batch, "1 = 1", err) &&
                                       (keeps_history ? add_versions : upsert)(&merge, err));
}
