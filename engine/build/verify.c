#include "build/verify.h"

#include "base/reader.h"
#include "base/type.h"
#include "build/make.h"
#include "build/outputs.h"
#include "build/statement.h"
#include "flow/scan.h"
#include "sql/quote.h"

typedef struct {
    RouxWork work;
    const RouxDataset *dataset;
    const RouxConnection *connection; /* where they are compared */
    RouxSchema *columns;              /* as published */
    const char *copy;                 /* a scratch table of the published rows */
} Verification;

/* Within a database the copy keeps its own types, as the rebuild will. */
static bool copy_table(Verification *self, RouxError **err)
{
    RouxSession *session = &self->work.run.session;
    const RouxPlace *place = &self->dataset->place;
    RouxConn *conn = roux_session_conn(session, self->connection, session->access, err);
    if (!conn)
        return false;
    g_autofree char *query = roux_sql_format(conn->dialect, "SELECT * FROM %T",
                                             roux_conn_schema_of(conn, place), place->name);
    RouxStage copy = {0};
    roux_session_claim_scratch(session, self->connection, self->copy = "_roux_published");
    bool copied =
        roux_conn_fill_temporary(conn, self->copy, &(RouxStageRequest){.query = query}, &copy, err);
    self->columns = g_steal_pointer(&copy.schema);
    roux_stage_clear(&copy);
    return copied;
}

/* On some databases a stage hides the table that it is to replace. */
static bool copy_published(Verification *self, RouxError **err)
{
    RouxSession *session = &self->work.run.session;
    session->access = ROUX_ACCESS_QUERY;
    if (self->dataset->connection == self->connection)
        return copy_table(self, err);
    g_autoptr(RouxReader) rows = roux_reader_settle_take(
        roux_session_read(session, self->dataset, (RouxReadRequest){0}, err), NULL, err);
    self->columns = rows ? roux_schema_copy(rows->schema) : NULL;
    self->copy = rows ? roux_session_load_scratch(session, self->connection, rows, err) : NULL;
    return self->copy != NULL;
}

static bool is_compared(const Verification *self, const char *column)
{
    return self->work.recipe->writing.mode != ROUX_WRITE_HISTORY ||
           !(g_str_equal(column, ROUX_VALID_FROM) || g_str_equal(column, ROUX_VALID_TO));
}

static bool check_same_columns(const Verification *self, const RouxSchema *rebuilt, RouxError **err)
{
    const json_t *recorded = json_object_get(self->work.entries[0].record, "types");
    for (size_t i = 0;
         self->work.recipe->outputs->pdata[0] == self->dataset && i < json_array_size(recorded);
         i++) {
        const char *name = roux_options_text(json_array_get(recorded, i), "name", "");
        if (roux_schema_find(rebuilt, name) < 0)
            return roux_error_set(err, ROUX_ERROR_CHECK, "a rebuild has no column \"%s\"", name);
    }
    for (size_t i = 0; i < rebuilt->n_fields; i++) {
        const RouxField *field = &rebuilt->fields[i];
        if (roux_schema_find(self->columns, field->name) < 0)
            return roux_error_set(err, ROUX_ERROR_CHECK, "a rebuild also has a column \"%s\"",
                                  field->name);
    }
    return true;
}

static void append_side(GString *sql, const Verification *self, const RouxDialect *dialect,
                        const RouxSchema *rebuilt, bool is_published)
{
    g_string_append_printf(sql, "SELECT %d AS side", is_published ? 1 : -1);
    for (size_t i = 0; i < rebuilt->n_fields; i++) {
        const RouxField *field = &rebuilt->fields[i];
        const RouxField *old = &self->columns->fields[roux_schema_find(self->columns, field->name)];
        g_autofree char *name =
            roux_sql_format(dialect, "%I", is_published ? old->name : field->name);
        if (!is_compared(self, field->name))
            continue;
        /* Values of unlike types can be compared only as text. */
        roux_sql_comparable(g_string_append(sql, ", "), dialect, name,
                            roux_type_widen(old->type, field->type).kind);
        g_string_append_printf(sql, " AS c%zu", i);
    }
    roux_sql_append(sql, dialect, " FROM %I", is_published ? self->copy : self->dataset->name);
    if (!is_compared(self, ROUX_VALID_TO))
        g_string_append(sql, " WHERE " ROUX_VALID_TO " IS NULL");
}

static RouxReader *compare(Verification *self, RouxError **err)
{
    RouxSession *session = &self->work.run.session;
    const RouxSchema *rebuilt = roux_session_stage(session, self->dataset)->schema;
    const RouxDialect *dialect = roux_run_dialect(&self->work.run, self->connection->name, err);
    if (!dialect || !check_same_columns(self, rebuilt, err))
        return NULL;
    g_autoptr(RouxSchema) result = roux_schema_new();
    g_autoptr(GString) columns = g_string_new(NULL);
    roux_schema_add(result, "only_in", roux_type(ROUX_TEXT));
    roux_schema_add(result, "times", roux_type(ROUX_INTEGER));
    for (size_t i = 0; i < rebuilt->n_fields; i++) {
        const RouxField *field = &rebuilt->fields[i];
        if (!is_compared(self, field->name))
            continue;
        g_string_append_printf(columns, "%sc%zu", columns->len ? ", " : "", i);
        roux_schema_add(
            result, field->name,
            roux_type_widen(
                field->type,
                self->columns->fields[roux_schema_find(self->columns, field->name)].type));
    }
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql,
                    "SELECT CASE WHEN SUM(side) > 0 THEN 'table' ELSE 'rebuild' END AS only_in, "
                    "ABS(SUM(side)) AS times, %s FROM (",
                    columns->str);
    append_side(sql, self, dialect, rebuilt, true);
    append_side(g_string_append(sql, " UNION ALL "), self, dialect, rebuilt, false);
    g_string_append_printf(sql, ") sides GROUP BY %s HAVING SUM(side) <> 0 ORDER BY %s",
                           columns->str, columns->str);
    RouxQuery query = {.sql.text = sql->str, .connection = self->connection->name};
    RouxBound *bound = roux_session_bind(session, &query, NULL, ROUX_BIND_UNWATCHED, err);
    return roux_spool_all_take(
        roux_reader_cast_take(roux_session_run_take(session, bound, err), result), err);
}

RouxReader *roux_verify(RouxJob *job, const RouxDataset *dataset, RouxError **err)
{
    Verification self = {
        .dataset = dataset,
        .connection = roux_flow_sql_connection(dataset->producer->flow, dataset->connection)};
    RouxWork *work = &self.work;
    RouxReader *differences = NULL;
    roux_work_init(work, job);
    if (roux_work_plan(work, err) &&
        roux_outputs_lock(&work->run.session, work->recipe, work->entries, err)) {
        if (copy_published(&self, err) && roux_make_stages(work, err))
            differences = compare(&self, err);
        roux_outputs_unlock(&work->run.session, work->recipe);
    }
    roux_schema_free(self.columns);
    roux_work_clear(work, true);
    return differences;
}
