#include "build/narrow.h"

#include "build/batch.h"

#define TRIAL_TABLE "_roux_trial"

enum { MAX_TRIAL_COLUMNS = 200 };

static bool may_round(RouxKind kind)
{
    return kind == ROUX_DOUBLE || kind == ROUX_TIMESTAMP || kind == ROUX_TIMESTAMPTZ;
}

static bool comes_in_widths(RouxKind kind)
{
    return kind == ROUX_INTEGER || kind == ROUX_TEXT || may_round(kind);
}

/* Tries the batch's values in empty copies of the table's columns, which refuse or round them. */
static bool hold_values(RouxIncrement *self, const RouxField *const *columns, size_t n, bool *hold,
                        RouxError **err)
{
    const RouxDialect *dialect = self->conn->dialect;
    g_autoptr(GString) pairs = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    g_autoptr(GString) differs = g_string_new("1 = 0");
    for (size_t i = 0; i < n; i++) {
        const char *name = roux_table_field(&self->batch, columns[i]->name, NULL)->name;
        g_string_append_printf(pairs, "%s%s AS t%zu", i ? ", " : "",
                               ROUX_SQL(self, "t.%I", columns[i]->name), i);
        roux_sql_append(values, dialect, "%s%I", i ? ", " : "", name);
        if (!may_round(columns[i]->type.kind))
            continue;
        g_string_append_printf(pairs, ", %s AS b%zu", ROUX_SQL(self, "b.%I", name), i);
        roux_sql_append(values, dialect, ", %I", name);
        g_string_append_printf(differs, " OR t%zu <> b%zu", i, i);
    }
    RouxTable trial = {0};
    RouxStageRequest request = {.query = ROUX_SQL(self, "SELECT %s FROM %s t, %s b WHERE 1 = 0",
                                                  pairs->str, self->table.sql, self->batch.sql)};
    if (!roux_batch_fill(self, &trial, TRIAL_TABLE, &request, err))
        return false;
    roux_schema_free(g_steal_pointer(&trial.columns));
    const char *insert =
        ROUX_SQL(self, "INSERT INTO %s SELECT %s FROM %s", trial.sql, values->str, self->batch.sql);
    bool differ = false;
    if (!roux_batch_try(self, insert, &differ, err) ||
        (!differ && !roux_increment_any(self, &trial, differs->str, &differ, err)))
        return false;
    *hold = !differ;
    return true;
}

static bool find_among(RouxIncrement *self, const RouxField *const *columns, size_t n,
                       GPtrArray *narrow, RouxError **err)
{
    bool hold = n == 0;
    if (n > 0 && n <= MAX_TRIAL_COLUMNS && !hold_values(self, columns, n, &hold, err))
        return false;
    if (!hold && n == 1)
        g_ptr_array_add(narrow, (RouxField *)columns[0]);
    return hold || n == 1 ||
           (find_among(self, columns, n / 2, narrow, err) &&
            find_among(self, columns + n / 2, n - n / 2, narrow, err));
}

GPtrArray *roux_narrow_columns(RouxIncrement *self, const RouxSchema *retyped, RouxError **err)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    g_autoptr(GPtrArray) narrow = g_ptr_array_new();
    bool may_misfit = self->batch.n_rows && !self->conn->dialect->typed_by_value;
    for (size_t i = 0; may_misfit && i < self->table.columns->n_fields; i++) {
        RouxField *ours = &self->table.columns->fields[i];
        if (comes_in_widths(ours->type.kind) && roux_table_field(&self->batch, ours->name, NULL) &&
            roux_schema_find(retyped, ours->name) < 0)
            g_ptr_array_add(columns, ours);
    }
    return find_among(self, (const RouxField *const *)columns->pdata, columns->len, narrow, err)
               ? g_steal_pointer(&narrow)
               : NULL;
}
