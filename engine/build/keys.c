#include "build/keys.h"

size_t roux_keys_count(const RouxIncrement *self)
{
    return json_array_size(self->writing->key);
}

const char *roux_keys_name(const RouxIncrement *self, const RouxTable *table, size_t index)
{
    return roux_table_field(table, json_string_value(json_array_get(self->writing->key, index)),
                            NULL)
        ->name;
}

const char *roux_keys_list(RouxIncrement *self, const RouxTable *table, const char *form,
                           const char *separator)
{
    GString *sql = g_string_new(NULL);
    for (size_t i = 0; i < roux_keys_count(self); i++)
        roux_sql_append(g_string_append(sql, i ? separator : ""), self->conn->dialect, form,
                        roux_keys_name(self, table, i));
    return roux_increment_keep_take(self, g_string_free(sql, false));
}

const char *roux_keys_partners(const RouxKeyedWrite *merge, const RouxTable *outer,
                               const RouxTable *inner)
{
    RouxIncrement *self = merge->increment;
    GString *sql = g_string_new(NULL);
    g_string_printf(sql, "FROM %s _roux_o WHERE", inner->sql);
    for (size_t i = 0; i < roux_keys_count(self); i++) {
        const char *ours = ROUX_SQL(self, "%I.%I", outer->name, roux_keys_name(self, outer, i));
        const char *theirs = ROUX_SQL(self, "_roux_o.%I", roux_keys_name(self, inner, i));
        g_string_append_printf(sql, "%s (%s = %s", i ? " AND" : "", theirs, ours);
        if (merge->has_null_key)
            g_string_append_printf(sql, " OR %s IS NULL AND %s IS NULL", theirs, ours);
        g_string_append_c(sql, ')');
    }
    return roux_increment_keep_take(self, g_string_free(sql, false));
}

bool roux_keys_have_null(RouxIncrement *self, const RouxTable *table, bool *found, RouxError **err)
{
    return roux_increment_any(self, table, roux_keys_list(self, table, "%I IS NULL", " OR "), found,
                              err);
}

RouxKeyedWrite roux_merge_of(RouxIncrement *self)
{
    bool keeps_history = self->writing->mode == ROUX_WRITE_HISTORY;
    return (RouxKeyedWrite){self, keeps_history ? ROUX_VALID_TO " IS NULL" : "1 = 1", false};
}
