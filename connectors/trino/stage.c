#include "connectors/trino/stage.h"

#include "base/type.h"
#include "connectors/common/indexes.h"
#include "connectors/trino/cast.h"
#include "connectors/trino/label.h"
#include "connectors/trino/load.h"
#include "connectors/trino/lock.h"
#include "connectors/trino/scratch.h"
#include "connectors/trino/source.h"

typedef struct {
    RouxTrino *trino;
    const RouxStageRequest *request;
    const RouxTrinoOutput *output;
    RouxTrinoStaged staged;
    RouxStage stage;
} Filling;

/* Trino has no indexes, but a slip in one should show on every database. */
static bool check_indexes(const RouxStageRequest *request, const RouxSchema *schema,
                          RouxError **err)
{
    for (size_t i = 0; i < request->n_indexes; i++)
        for (size_t j = 0; j < request->indexes[i].n_columns; j++)
            if (roux_schema_require(schema, request->indexes[i].columns[j], err) < 0)
                return false;
    return true;
}

/* Once the stage's columns are known. From here on, there may be a table to drop. */
static bool name_stage(Filling *self, RouxError **err)
{
    RouxTrinoStaged *staged = &self->staged;
    if (!check_indexes(self->request, self->stage.schema, err))
        return false;
    staged->name = roux_trino_scratch_name(self->trino, ROUX_TRINO_STAGE, err);
    if (!staged->name)
        return false;
    staged->kind = self->request->as_view ? ROUX_TRINO_VIEW : ROUX_TRINO_TABLE;
    staged->table_sql = roux_trino_table(self->trino, self->output->schema, staged->name);
    staged->label = roux_trino_label_write(self->output->name, staged->name, self->stage.schema);
    return true;
}

static bool fill_from_rows(Filling *self, RouxError **err)
{
    g_autoptr(RouxTrinoLoad) load = roux_trino_load_new(self->trino, self->request->rows, err);
    self->stage.schema = roux_schema_copy(self->request->rows->schema);
    if (!load || !name_stage(self, err))
        return false;
    self->stage.n_rows =
        roux_trino_load_into(load, self->staged.table_sql, self->staged.label, err);
    return self->stage.n_rows >= 0;
}

/* Trino calls an expression without an alias _col0, but cannot select it by that name. Columns are
 * otherwise never matched by position, in case a table has changed since they were described. */
static char *close_subquery(const RouxSchema *columns)
{
    GString *sql = g_string_new(") AS _query");
    bool has_nameless = false;
    for (size_t i = 0; i < columns->n_fields; i++)
        has_nameless |= g_regex_match_simple("^_col[0-9]+$", columns->fields[i].name, 0, 0);
    for (size_t i = 0; has_nameless && i < columns->n_fields; i++)
        roux_trino_append(sql, i ? ", %I" : "(%I", columns->fields[i].name);
    return g_string_free(g_string_append(sql, has_nameless ? ")" : ""), false);
}

/* `select` turns the source into the stage's columns. */
static bool create(Filling *self, const RouxTrinoSource *source, RouxAffixes select,
                   RouxError **err)
{
    RouxTrinoStaged *staged = &self->staged;
    g_autofree char *lead =
        roux_trino_format("CREATE %s %s COMMENT %L AS %s", roux_trino_keyword(staged->kind),
                          staged->table_sql, staged->label, select.before);
    g_autoptr(RouxTrinoStatement) created =
        roux_trino_source_start(source, (RouxAffixes){lead, select.after}, err);
    if (!created) {
        roux_trino_explain_cast(self->stage.schema, err);
        return false;
    }
    self->stage.n_rows = self->request->as_view ? -1 : created->n_written;
    if (self->request->as_view)
        staged->view_query =
            g_strconcat(select.before, roux_rewrite_text(source->rewrite), select.after, NULL);
    return true;
}

static bool check_target(const Filling *self, const RouxTrinoSource *source, RouxError **err)
{
    const RouxSchema *schema = self->stage.schema;
    if (self->request->as_view && source->reads_temporary)
        return roux_error_set(err, ROUX_ERROR_USAGE, "a view cannot read a temporary table");
    g_autoptr(GString) columns = g_string_new(NULL);
    return roux_schema_check_distinct(schema, err) &&
           roux_sql_columns(columns, &roux_trino_dialect, schema, err) &&
           roux_trino_check_storable(self->trino, schema, err);
}

static bool fill_from_query(Filling *self, RouxError **err)
{
    g_autoptr(RouxTrinoSource) source =
        roux_trino_source_new(self->trino, self->request->query, err);
    g_autoptr(RouxTrinoStatement) shape =
        source ? roux_trino_source_start(source, (RouxAffixes){"SELECT * FROM (", ") LIMIT 0"}, err)
               : NULL;
    if (!shape || !roux_trino_finish(shape, err))
        return false;
    g_autoptr(RouxSchema) columns = roux_trino_source_schema(source, shape, err);
    self->stage.schema = columns ? roux_schema_declare(columns, self->request->types, err) : NULL;
    if (!self->stage.schema || !check_target(self, source, err) || !name_stage(self, err))
        return false;

    g_autoptr(GString) before = g_string_new("SELECT ");
    roux_trino_append_casts(before, shape->columns, columns, self->stage.schema);
    g_string_append(before, " FROM (");
    g_autofree char *after = close_subquery(columns);
    return create(self, source, (RouxAffixes){before->str, after}, err);
}

bool roux_trino_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *stage,
                      RouxError **err)
{
    RouxTrino *trino = (RouxTrino *)conn;
    RouxTrinoOutput *output = roux_trino_output(trino, &request->place);
    if (!roux_check_indexable(request, err) || !roux_trino_check_no_transaction(trino, err))
        return false;

    Filling filling = {trino, request, .output = output};
    if (!(request->rows ? fill_from_rows(&filling, err) : fill_from_query(&filling, err))) {
        roux_trino_staged_discard(trino, &filling.staged);
        roux_schema_free(filling.stage.schema);
        return false;
    }
    /* Only now, since the query may have read the earlier stage. */
    roux_trino_staged_discard(trino, &output->staged);
    output->staged = filling.staged;
    *stage = filling.stage;
    stage->name = g_strdup(output->staged.name);
    return true;
}
