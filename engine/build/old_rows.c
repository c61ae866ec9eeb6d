#include "build/old_rows.h"

#include "build/watermark.h"

static const char *cursor_in(const RouxIncrement *self, const RouxTable *table)
{
    const RouxField *cursor = roux_table_field(table, self->writing->cursor, NULL);
    return cursor ? cursor->name : self->writing->cursor;
}

static bool has_null_cursor(RouxIncrement *self, bool *found, RouxError **err)
{
    return self->bound.is_null || !roux_table_field(&self->batch, self->writing->cursor, NULL) ||
           roux_increment_any(self, &self->batch,
                              ROUX_SQL(self, "%I IS NULL", cursor_in(self, &self->batch)), found,
                              err);
}

static bool keys_compare(const RouxIncrement *self)
{
    for (size_t i = 0; i < roux_keys_count(self); i++) {
        const RouxField *theirs =
            roux_table_field(&self->batch, roux_keys_name(self, &self->batch, i), NULL);
        const RouxField *ours = roux_table_field(&self->table, theirs->name, NULL);
        if (!ours || ours->type.kind != theirs->type.kind)
            return false;
    }
    return true;
}

static bool has_returned_key(RouxKeyedWrite merge, bool *found, RouxError **err)
{
    RouxIncrement *self = merge.increment;
    if (!roux_keys_have_null(self, &self->keys, &merge.has_null_key, err))
        return false;
    const char *is_unread = self->batch.n_rows
                                ? ROUX_SQL(self, "NOT EXISTS (SELECT 1 %s)",
                                           roux_keys_partners(&merge, &self->keys, &self->batch))
                                : "1 = 1";
    return roux_increment_any(self, &self->keys,
                              ROUX_SQL(self, "NOT EXISTS (SELECT 1 %s AND %s) AND %s",
                                       roux_keys_partners(&merge, &self->keys, &self->table),
                                       merge.current, is_unread),
                              found, err);
}

static bool would_lose_cursor(RouxKeyedWrite merge, bool *found, RouxError **err)
{
    RouxIncrement *self = merge.increment;
    return roux_keys_have_null(self, &self->batch, &merge.has_null_key, err) &&
           roux_increment_any(
               self, &self->batch,
               ROUX_SQL(self, "%I IS NULL AND EXISTS (SELECT 1 %s AND _roux_o.%I IS NOT NULL)",
                        cursor_in(self, &self->batch),
                        roux_keys_partners(&merge, &self->batch, &self->table),
                        cursor_in(self, &self->table)),
               found, err);
}

bool roux_old_rows_check_read(RouxKeyedWrite merge, RouxError **err)
{
    RouxIncrement *self = merge.increment;
    bool has_null = false;
    if (!has_null_cursor(self, &has_null, err))
        return false;
    bool missed = (has_null || self->keys.name) && self->batch.n_rows && !keys_compare(self);
    if ((!missed && has_null && !would_lose_cursor(merge, &missed, err)) ||
        (!missed && self->keys.name && !has_returned_key(merge, &missed, err)))
        return false;
    self->reads_all = missed;
    return !missed || roux_error_set(err, ROUX_ERROR_RESTART, "older rows must be read too");
}

bool roux_old_rows_drop(const RouxKeyedWrite *merge, RouxError **err)
{
    RouxIncrement *self = merge->increment;
    g_autoptr(GString) is_spent = g_string_new("1 = 1");
    bool has_null = false;
    if (!has_null_cursor(self, &has_null, err))
        return false;
    if (self->writing->delete_missing)
        g_string_append_printf(is_spent, " AND EXISTS (SELECT 1 %s AND %s)",
                               roux_keys_partners(merge, &self->batch, &self->table),
                               merge->current);
    if (has_null)
        roux_sql_append(
            is_spent, self->conn->dialect, " AND NOT EXISTS (SELECT 1 %s AND _roux_o.%I IS NULL)",
            roux_keys_partners(merge, &self->batch, &self->batch), cursor_in(self, &self->batch));
    return roux_watermark_advance(self, is_spent->str, err);
}
