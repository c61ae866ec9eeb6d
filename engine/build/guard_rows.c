/* Giving a role only its own columns of a dataset. A file thus reaches the database without the
 * others, where no query can get at them. */
#include "build/guard.h"

bool roux_guard_conceal(const RouxSession *session, const char *kind, const char *name,
                        RouxError **err)
{
    if (!err || !roux_guarded_role(session) || (*err)->code == ROUX_ERROR_REFUSED ||
        !roux_monitor_check(session->monitor, NULL))
        return false;
    RouxErrorCode code = (*err)->code;
    g_clear_pointer(err, roux_error_free);
    roux_error_set(err, code, "%s \"%s\" %s", kind, name,
                   code == ROUX_ERROR_NOT_FOUND ? "is not there yet" : "cannot be read");
    return roux_error_hint(err, "Ask the flow's owner.");
}

static bool allows(const RouxSession *session, const RouxDataset *dataset, const char *column)
{
    const RouxRole *role = roux_guarded_role(session);
    if (!role || roux_connection_has_sql(dataset->connection))
        return roux_guard_allows(session, dataset->connection, dataset->place.name, column);
    g_autoptr(json_t) columns = json_array();
    if (column)
        json_array_append_new(columns, json_string_nocheck(column));
    return roux_role_check_dataset(role, dataset, columns, NULL);
}

static bool refuse(const RouxSession *session, const RouxDataset *dataset, RouxError **err)
{
    return roux_error_set(err, ROUX_ERROR_REFUSED, "role \"%s\" may not read \"%s\"",
                          roux_guarded_role(session)->name, dataset->name);
}

bool roux_guard_check_dataset(const RouxSession *session, const RouxDataset *dataset,
                              RouxError **err)
{
    return allows(session, dataset, NULL) || refuse(session, dataset, err);
}

typedef struct {
    RouxReader reader;
    RouxReader *source;
    const RouxSession *session;
    const RouxDataset *dataset;
    RouxSchema *schema;
    size_t *places; /* of each column in the source */
    RouxColumn *columns;
    RouxBatch batch;
} GrantedReader;

static RouxRead granted_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    GrantedReader *self = (GrantedReader *)reader;
    const RouxBatch *whole;
    RouxRead read = roux_reader_next(self->source, &whole, err);
    if (read == ROUX_READ_FAILED)
        roux_guard_conceal(self->session, "dataset", self->dataset->name, err);
    if (read != ROUX_READ_BATCH)
        return read;
    for (size_t i = 0; i < self->schema->n_fields; i++)
        self->columns[i] = whole->columns[self->places[i]];
    self->batch = (RouxBatch){self->schema, whole->n_rows, self->columns};
    *batch = &self->batch;
    return read;
}

static void granted_close(RouxReader *reader)
{
    GrantedReader *self = (GrantedReader *)reader;
    roux_reader_close(self->source);
    roux_schema_free(self->schema);
    g_free(self->places);
    g_free(self->columns);
    g_free(self);
}

RouxReader *roux_guard_rows_take(const RouxSession *session, const RouxDataset *dataset,
                                 RouxReader *rows, RouxError **err)
{
    if (!rows)
        roux_guard_conceal(session, "dataset", dataset->name, err);
    if (!rows || !roux_guarded_role(session))
        return rows;
    size_t n = rows->schema->n_fields;
    RouxSchema *schema = roux_schema_new();
    GrantedReader *self = g_new(GrantedReader, 1);
    *self = (GrantedReader){
        .reader = {schema, rows->unsettled, granted_next, granted_close},
        .source = rows,
        .session = session,
        .dataset = dataset,
        .schema = schema,
        .places = g_new(size_t, n),
        .columns = g_new(RouxColumn, n),
    };
    for (size_t i = 0; i < n; i++) {
        const RouxField *field = &rows->schema->fields[i];
        if (!allows(session, dataset, field->name))
            continue;
        self->places[schema->n_fields] = i;
        roux_schema_add(schema, field->name, field->type);
    }
    if (schema->n_fields)
        return &self->reader;
    granted_close(&self->reader);
    refuse(session, dataset, err);
    return NULL;
}
