#include "build/drift.h"

#include "base/type.h"
#include "build/batch.h"
#include "build/narrow.h"

#define FULL_REFRESH "or discard the gathered rows with --full-refresh."

typedef struct {
    RouxIncrement *increment;
    RouxSchema *columns;     /* the table's, as they are to be */
    RouxSchema *table_types; /* of those that are new or changed there */
    RouxSchema *batch_types; /* of those that the batch must convert */
    GString *new_columns;
} Drift;

static bool is_validity(const RouxIncrement *self, const char *name)
{
    return self->writing->mode == ROUX_WRITE_HISTORY &&
           (g_ascii_strcasecmp(name, ROUX_VALID_FROM) == 0 ||
            g_ascii_strcasecmp(name, ROUX_VALID_TO) == 0);
}

static bool reads_file(const RouxRecipe *recipe)
{
    for (size_t i = 0; i < recipe->n_read_inputs; i++)
        if (!roux_connection_has_sql(((RouxDataset *)recipe->inputs->pdata[i])->connection))
            return true;
    return false;
}

/* Whether the values at hand chose the type, so that other values might have chosen another. */
static bool is_guessed(const RouxIncrement *self, const RouxField *field)
{
    const RouxRecipe *recipe = self->session->recipe;
    return (field->inferred || reads_file(recipe)) &&
           !(recipe->types && roux_schema_find(recipe->types, field->name) >= 0);
}

static bool has_values(RouxIncrement *self, const RouxTable *table, const char *column, bool *found,
                       RouxError **err)
{
    return roux_increment_any(self, table, ROUX_SQL(self, "%I IS NOT NULL", column), found, err);
}

/* Among all the files the column is text, so these must be read as text too. */
static bool read_as_text(RouxIncrement *self, const char *column, RouxError **err)
{
    RouxSession *session = self->session;
    if (!reads_file(session->recipe) ||
        (session->file_types && roux_schema_find(session->file_types, column) >= 0))
        return true;
    roux_session_suggest_type(session, column, roux_type(ROUX_TEXT));
    return roux_error_set(err, ROUX_ERROR_RESTART, "column \"%s\" must be read as text", column);
}

static bool common_type(RouxIncrement *self, const RouxField *ours, const RouxField *theirs,
                        RouxType *type, RouxError **err)
{
    bool guessed = is_guessed(self, theirs), batch_has_values = true, table_has_values = true;
    /* Only its values tell whether a column of SQLite's has zones. */
    bool are_times = roux_kind_is_time(ours->type.kind) && roux_kind_is_time(theirs->type.kind);
    if (((guessed || are_times) &&
         !has_values(self, &self->batch, theirs->name, &batch_has_values, err)) ||
        (batch_has_values && !has_values(self, &self->table, ours->name, &table_has_values, err)))
        return false;
    *type = !batch_has_values   ? ours->type
            : !table_has_values ? theirs->type
                                : roux_type_widen(ours->type, theirs->type);
    int max_digits = self->conn->dialect->max_decimal_digits;
    if (type->kind == ROUX_DECIMAL && max_digits && type->scale <= max_digits)
        type->precision = MIN(type->precision, max_digits);
    bool widens = guessed && type->kind != ROUX_TEXT &&
                  MIN(ours->type.kind, theirs->type.kind) != ROUX_BOOLEAN;
    if (!batch_has_values || !table_has_values || widens)
        return true;
    if (guessed && ours->type.kind == ROUX_TEXT && !read_as_text(self, theirs->name, err))
        return false;
    self->has_other_columns = true;
    roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" was %s, and is now %s", ours->name,
                   roux_type_name(ours->type).text, roux_type_name(theirs->type).text);
    return roux_error_hint(err, "Keep its type with \"types\", " FULL_REFRESH);
}

static void retype_in_table(Drift *drift, const char *name, RouxType type)
{
    roux_schema_add(drift->table_types, name, type);
    drift->columns->fields[roux_schema_find(drift->columns, name)].type = type;
}

static void retype_with_validity(Drift *drift, const RouxField *ours, RouxType type)
{
    const RouxIncrement *self = drift->increment;
    retype_in_table(drift, ours->name, type);
    if (self->writing->mode == ROUX_WRITE_HISTORY && self->writing->cursor &&
        ours == roux_table_field(&self->table, self->writing->cursor, NULL)) {
        retype_in_table(drift, ROUX_VALID_FROM, type);
        retype_in_table(drift, ROUX_VALID_TO, type);
    }
}

static bool match_column(Drift *drift, const RouxField *theirs, RouxError **err)
{
    RouxIncrement *self = drift->increment;
    const RouxField *ours = roux_table_field(&self->table, theirs->name, NULL);
    if (!ours && self->keeps_columns) {
        self->has_other_columns = true;
        return roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\" is new", theirs->name);
    }
    if (!ours) {
        roux_schema_add(drift->columns, theirs->name, theirs->type);
        roux_schema_add(drift->table_types, theirs->name, theirs->type);
        roux_sql_append(drift->new_columns, self->conn->dialect, ", NULL AS %I", theirs->name);
        roux_monitor_notice(self->session->monitor,
                            "column \"%s\" is new, and NULL in the earlier rows", theirs->name);
        return true;
    }
    RouxType type = ours->type;
    if (!roux_type_equal(ours->type, theirs->type) && !common_type(self, ours, theirs, &type, err))
        return false;
    if (!roux_type_equal(type, theirs->type))
        roux_schema_add(drift->batch_types, theirs->name, type);
    if (!roux_type_equal(type, ours->type))
        retype_with_validity(drift, ours, type);
    return true;
}

static bool widen_narrow_columns(Drift *drift, RouxError **err)
{
    RouxIncrement *self = drift->increment;
    g_autoptr(GPtrArray) narrow = roux_narrow_columns(self, drift->table_types, err);
    for (size_t i = 0; narrow && i < narrow->len; i++) {
        const RouxField *ours = narrow->pdata[i];
        retype_with_validity(drift, ours, ours->type);
    }
    return narrow != NULL;
}

/* A glob's files are united by name, so there a file may lack a column. */
static bool check_none_lost(RouxIncrement *self, RouxError **err)
{
    for (size_t i = 0; !self->files && i < self->table.columns->n_fields; i++) {
        const char *name = self->table.columns->fields[i].name;
        if (roux_schema_find(self->batch.columns, name) >= 0 || is_validity(self, name))
            continue;
        self->has_other_columns = true;
        roux_error_set(err, ROUX_ERROR_DATA,
                       "column \"%s\" is in \"%s\", but no longer in the new rows", name,
                       self->output->name);
        return roux_error_hint(err, "Select it, if only as NULL, " FULL_REFRESH);
    }
    return true;
}

static bool start_history(RouxIncrement *self, RouxError **err)
{
    for (size_t i = 0; i < self->batch.columns->n_fields; i++) {
        const char *name = self->batch.columns->fields[i].name;
        if (!is_validity(self, name))
            continue;
        roux_error_set(err, ROUX_ERROR_DATA, "write = \"history\" adds a column \"%s\" of its own",
                       name);
        return roux_error_hint(err, "Rename the one in the rows.");
    }
    if (self->table.name)
        return true;
    const char *name = self->writing->cursor;
    const RouxField *cursor = name ? roux_table_field(&self->batch, name, err) : NULL;
    if (name && !cursor)
        return roux_error_wrap(err, "option \"cursor\"");
    g_autoptr(RouxSchema) types = roux_schema_new();
    roux_schema_add(types, ROUX_VALID_FROM, cursor ? cursor->type : roux_type(ROUX_TIMESTAMPTZ));
    roux_schema_add(types, ROUX_VALID_TO, types->fields[0].type);
    const char *query = ROUX_SQL(self,
                                 "SELECT b.*, NULL AS " ROUX_VALID_FROM ", NULL AS " ROUX_VALID_TO
                                 " FROM %s b WHERE 1 = 0",
                                 self->batch.sql);
    return roux_increment_stage(self, (RouxStageRequest){.query = query, .types = types}, err);
}

/* A copy, since not every database can alter a table unseen. */
static bool reshape(Drift *drift, RouxError **err)
{
    RouxIncrement *self = drift->increment;
    const char *query =
        ROUX_SQL(self, "SELECT t.*%s FROM %s t", drift->new_columns->str, self->table.sql);
    if (!roux_increment_stage(self, (RouxStageRequest){.query = query, .types = drift->table_types},
                              err))
        return false;
    /* Columns that others have added stay, but are not the recipe's. */
    roux_schema_free(self->table.columns);
    self->table.columns = roux_schema_copy(drift->columns);
    if (drift->table_types->n_fields)
        json_object_del(self->state, "lineage");
    return true;
}

bool roux_drift_open_table(RouxIncrement *self, RouxError **err)
{
    const RouxSchema *batch = self->batch.columns;
    if (batch && ((self->writing->mode == ROUX_WRITE_HISTORY && !start_history(self, err)) ||
                  !check_none_lost(self, err)))
        return false;
    g_autoptr(RouxSchema) columns = roux_schema_copy(self->table.columns);
    g_autoptr(RouxSchema) table_types = roux_schema_new();
    g_autoptr(RouxSchema) batch_types = roux_schema_new();
    g_autoptr(GString) new_columns = g_string_new(NULL);
    Drift drift = {self, columns, table_types, batch_types, new_columns};
    for (size_t i = 0; batch && i < batch->n_fields; i++)
        if (!match_column(&drift, &batch->fields[i], err))
            return false;
    if ((batch_types->n_fields && !roux_batch_retype(self, batch_types, err)) ||
        !widen_narrow_columns(&drift, err))
        return false;
    if (table_types->n_fields || self->is_reshaped || (self->must_copy && !self->is_staged))
        return reshape(&drift, err);
    return self->is_staged || roux_conn_amend(self->conn, &self->output->place, err);
}
