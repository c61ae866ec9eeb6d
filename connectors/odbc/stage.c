#include "connectors/odbc/stage.h"

#include "base/reader.h"
#include "base/type.h"
#include "connectors/common/indexes.h"
#include "connectors/odbc/fill.h"
#include "connectors/odbc/load.h"
#include "connectors/odbc/lock.h"
#include "connectors/odbc/query.h"

static bool check_view_types(const RouxOdbc *self, const RouxSchema *columns,
                             const RouxSchema *declared, RouxError **err)
{
    for (size_t i = 0; !self->dialect.typed_by_value && i < columns->n_fields; i++) {
        const RouxField *field = &columns->fields[i];
        RouxKind wanted = declared->fields[i].type.kind;
        bool is_held_so = (wanted == ROUX_BOOLEAN && field->type.kind == ROUX_INTEGER) ||
                          (wanted == ROUX_TIMESTAMPTZ && field->type.kind == ROUX_TIMESTAMP);
        if (field->type.kind == wanted || is_held_so)
            continue;
        roux_error_set(err, ROUX_ERROR_USAGE, "column \"%s\" of the view is %s, and not %s",
                       field->name, roux_type_name(field->type).text,
                       roux_type_name(declared->fields[i].type).text);
        return roux_error_hint(err, "Cast it in the query: over ODBC, a view converts nothing.");
    }
    return true;
}

static RouxSchema *make_view(RouxOdbc *self, const RouxOdbcStage *stage, const RouxSchema *types,
                             RouxError **err)
{
    if (!roux_odbc_run_take(
            self, g_strjoin(" ", "CREATE VIEW", stage->sql, "AS", stage->view_query, NULL), err))
        return NULL;
    /* Only where values decide the types are they worth working out. */
    g_autofree char *sql = g_strconcat("SELECT * FROM ", stage->sql,
                                       self->dialect.typed_by_value ? "" : " WHERE 1 = 0", NULL);
    g_autoptr(RouxReader) rows =
        roux_reader_settle_take(roux_odbc_query(&self->base, sql, err), NULL, err);
    g_autoptr(RouxSchema) declared = rows ? roux_schema_declare(rows->schema, types, err) : NULL;
    return declared && check_view_types(self, rows->schema, declared, err)
               ? roux_schema_copy(rows->schema)
               : NULL;
}

static bool fill_stage(RouxOdbc *self, const RouxStageRequest *request, RouxOdbcStage *stage,
                       int64_t *n_rows, RouxError **err)
{
    if (request->rows) {
        stage->columns = roux_schema_copy(request->rows->schema);
        return roux_odbc_create_table(self, stage->sql, stage->columns, err) &&
               roux_odbc_load(self, stage->sql, request->rows, n_rows, err);
    }
    bool is_query = false;
    g_autofree char *query = roux_odbc_only_statement(self, request->query, &is_query, err);
    if (!query)
        return false;
    stage->view_query = request->as_view ? g_strdup(query) : NULL;
    stage->columns = request->as_view
                         ? make_view(self, stage, request->types, err)
                         : roux_odbc_fill(self, stage->sql, query, request->types, n_rows, err);
    return stage->columns || roux_odbc_blame(self, request->query, err);
}

static bool note_index(const RouxOdbc *self, RouxOdbcStage *stage, const RouxIndex *index,
                       RouxError **err)
{
    char *columns =
        roux_index_columns(index, stage->columns, &self->dialect, self->vendor->index_prefix, err);
    if (columns)
        g_ptr_array_add(stage->indexes, columns);
    return columns != NULL;
}

bool roux_odbc_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *result,
                     RouxError **err)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    RouxOdbcOutput *output = roux_odbc_output(self, &request->place);
    RouxOdbcStage stage = {roux_odbc_work_name(output),
                           .indexes = g_ptr_array_new_with_free_func(g_free)};
    stage.sql = roux_odbc_format(self, "%T", output->schema, stage.name);
    int64_t n_rows = -1;
    bool filled = fill_stage(self, request, &stage, &n_rows, err);
    for (size_t i = 0; filled && !request->as_view && i < request->n_indexes; i++)
        filled = note_index(self, &stage, &request->indexes[i], err);
    roux_odbc_discard(self, filled ? &output->stage : &stage, true);
    if (!filled)
        return false;
    output->stage = stage;
    *result = (RouxStage){roux_schema_copy(stage.columns), n_rows, g_strdup(stage.name)};
    return true;
}
