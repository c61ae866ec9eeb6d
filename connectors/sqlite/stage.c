/* Replaces a table or view inside the lock's transaction. It is made under its final name, since
 * a rename makes SQLite parse the whole schema again. */
#include "connectors/sqlite/database.h"

#include "base/reader.h"
#include "base/spool.h"
#include "base/type.h"
#include "connectors/common/indexes.h"

typedef struct {
    RouxSqlite *database;
    const RouxStageRequest *request;
    const char *name;
    const GPtrArray *old; /* what has the name now, then its indexes and triggers */
    RouxStage *stage;
} Job;

static const RouxSqliteObject *old_output(const Job *job)
{
    return job->old->len ? job->old->pdata[0] : NULL;
}

static bool drop_old(const Job *job, RouxError **err)
{
    const RouxSqliteObject *old = old_output(job);
    if (!old)
        return true;
    const char *kind = old->kind == ROUX_SQLITE_VIEW ? "VIEW" : "TABLE";
    return roux_sqlite_run_take(job->database, ROUX_SQLITE_SQL("DROP %s main.%I", kind, job->name),
                                err);
}

/* SQLite scans the schema for each DROP and CREATE, and every reader then loads it again. */
static bool can_keep_old(const Job *job, const char *create)
{
    return job->old->len == 1 && g_strcmp0(old_output(job)->sql, create) == 0;
}

static bool make_empty_table(const Job *job, RouxError **err)
{
    g_autofree char *create = roux_sqlite_create_sql(NULL, job->name, job->stage->schema, err);
    if (!create)
        return false;
    if (can_keep_old(job, create))
        return roux_sqlite_run_take(job->database,
                                    ROUX_SQLITE_SQL("DELETE FROM main.%I", job->name), err);
    return drop_old(job, err) && roux_sqlite_run(job->database, create, err);
}

/* A renamed copy of the table keeps the names of its indexes, so the first may be taken. */
static char *free_index_name(const Job *job, RouxError **err)
{
    for (int number = 1;; number++) {
        g_autofree char *name = g_strdup_printf(ROUX_SQLITE_PREFIX "%s_%d", job->name, number);
        g_autoptr(GPtrArray) columns = roux_sqlite_list_take(
            job->database, ROUX_SQLITE_SQL("PRAGMA main.index_info(%I)", name), 0, err);
        if (!columns)
            return NULL;
        if (!columns->len)
            return g_steal_pointer(&name);
    }
}

static bool create_index(const Job *job, const RouxIndex *index, RouxError **err)
{
    g_autofree char *columns =
        roux_index_columns(index, job->stage->schema, &roux_sqlite_dialect, NULL, err);
    if (!columns)
        return roux_error_wrap(err, "cannot index \"%s\"", job->name);
    g_autofree char *name = free_index_name(job, err);
    return name &&
           roux_sqlite_run_take(
               job->database,
               ROUX_SQLITE_SQL("CREATE INDEX main.%I ON %I (%s)", name, job->name, columns), err);
}

static bool create_indexes(const Job *job, RouxError **err)
{
    for (size_t i = 0; i < job->request->n_indexes; i++) {
        if (!create_index(job, &job->request->indexes[i], err))
            return false;
    }
    return true;
}

static bool insert_query(const Job *job, RouxError **err)
{
    const char *query = job->request->query;
    char *sql = ROUX_SQLITE_SQL("INSERT INTO main.%I %s", job->name, query);
    return roux_sqlite_run_take(job->database, sql, err) || roux_error_sql(err, query, -1);
}

/* Fills it with `rows` or, when that is NULL, straight from the query. */
static bool replace_table(const Job *job, const RouxSchema *schema, RouxReader *rows,
                          RouxError **err)
{
    RouxSqlite *database = job->database;
    job->stage->schema = roux_schema_copy(schema);
    g_autoptr(RouxSqliteDependents) dependents =
        roux_sqlite_dependents_find(database, job->old, schema, err);
    if (!dependents || !make_empty_table(job, err))
        return false;
    if (rows ? !roux_sqlite_insert(database, "main", job->name, rows, err)
             : !insert_query(job, err))
        return false;
    job->stage->n_rows = sqlite3_changes64(database->db);
    return create_indexes(job, err) && roux_sqlite_dependents_restore(database, dependents, err);
}

/* Asks the bytecode, because the authorizer is not told of a table that is only joined by USING. */
static bool may_read_old(const Job *job)
{
    enum { OPCODE = 1, ROOT_PAGE = 3, DATABASE = 4 };
    if (!old_output(job) || !old_output(job)->root_page)
        return old_output(job) != NULL;
    g_autofree char *sql = g_strconcat("EXPLAIN ", job->request->query, NULL);
    g_autoptr(sqlite3_stmt) program = roux_sqlite_prepare(job->database, sql, NULL);
    int status = program ? sqlite3_step(program) : SQLITE_ERROR;
    for (; status == SQLITE_ROW; status = sqlite3_step(program)) {
        const char *opcode = (const char *)sqlite3_column_text(program, OPCODE);
        bool opens = g_strcmp0(opcode, "OpenRead") == 0 || g_strcmp0(opcode, "ReopenIdx") == 0;
        if (!opens || sqlite3_column_int(program, DATABASE) != 0)
            continue;
        for (size_t i = 0; i < job->old->len; i++) {
            const RouxSqliteObject *object = job->old->pdata[i];
            if (object->root_page == sqlite3_column_int64(program, ROOT_PAGE))
                return true;
        }
    }
    return status != SQLITE_DONE;
}

/* The first column whose types differ; -1 if none does. */
static long first_difference(const RouxSchema *a, const RouxSchema *b)
{
    for (size_t i = 0; i < a->n_fields; i++) {
        if (!roux_type_equal(a->fields[i].type, b->fields[i].type))
            return (long)i;
    }
    return -1;
}

static bool stage_query(const Job *job, const RouxSchema *schema, bool settled, RouxError **err)
{
    const RouxStageRequest *request = job->request;
    g_autoptr(RouxSchema) wanted = roux_schema_declare(schema, request->types, err);
    if (!wanted)
        return false;
    if (settled && first_difference(schema, wanted) < 0 && !may_read_old(job))
        return replace_table(job, schema, NULL, err);

    RouxReader *result = roux_sqlite_query(&job->database->base, request->query, err);
    g_autoptr(RouxReader) rows = roux_reader_settle_take(result, request->types, err);
    /* The query must be over before the old table goes. Settling has mostly seen to that. */
    if (rows && sqlite3_next_stmt(job->database->db, NULL))
        rows = roux_spool_all_take(rows, err);
    return rows && replace_table(job, rows->schema, rows, err);
}

typedef struct {
    RouxSchema *schema;
    bool *has_value;
} Survey;

static bool survey_batch(void *data, const RouxBatch *batch, G_GNUC_UNUSED RouxError **err)
{
    Survey *survey = data;
    for (size_t i = 0; i < survey->schema->n_fields; i++) {
        const RouxColumn *column = &batch->columns[i];
        size_t row = 0;
        while (row < batch->n_rows && !roux_column_has_value(column, row))
            row++;
        if (row == batch->n_rows)
            continue;
        RouxType *type = &survey->schema->fields[i].type;
        *type = survey->has_value[i] ? roux_type_widen(*type, column->type) : column->type;
        survey->has_value[i] = true;
    }
    return true;
}

/* A view cannot declare types, so they are whatever reading it gives. */
static bool type_view(const Job *job, RouxError **err)
{
    g_autofree char *sql = ROUX_SQLITE_SQL("SELECT * FROM main.%I", job->name);
    g_autoptr(RouxReader) rows = roux_sqlite_query(&job->database->base, sql, err);
    g_autoptr(RouxSchema) wanted =
        rows ? roux_schema_declare(rows->schema, job->request->types, err) : NULL;
    if (!wanted)
        return false;
    RouxSchema *found = job->stage->schema =
        roux_schema_copy(rows->unsettled ? wanted : rows->schema);
    g_autofree bool *has_value = g_new0(bool, found->n_fields);
    if (rows->unsettled && !roux_reader_drain(rows, survey_batch, &(Survey){found, has_value}, err))
        return false;

    g_autoptr(RouxSchema) declared = roux_schema_declare(found, job->request->types, NULL);
    long column = first_difference(found, declared);
    if (column < 0)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "a SQLite view cannot turn column \"%s\" from %s into %s",
                   found->fields[column].name, roux_type_name(found->fields[column].type).text,
                   roux_type_name(declared->fields[column].type).text);
    return roux_error_hint(err, "Convert it in the query, or write a table instead.");
}

static bool stage_view(const Job *job, const RouxSchema *schema, RouxError **err)
{
    if (!roux_check_indexable(job->request, err))
        return false;
    job->stage->n_rows = -1;
    g_autofree char *create =
        ROUX_SQLITE_SQL("CREATE VIEW %I AS %s", job->name, job->request->query);
    g_autoptr(RouxSqliteDependents) dependents =
        roux_sqlite_dependents_find(job->database, job->old, schema, err);
    return dependents &&
           (can_keep_old(job, create) ||
            (drop_old(job, err) && roux_sqlite_run(job->database, create, err))) &&
           type_view(job, err) && roux_sqlite_dependents_restore(job->database, dependents, err);
}

static RouxSchema *describe_query(const Job *job, bool *settled, RouxError **err)
{
    const char *query = job->request->query;
    g_autoptr(sqlite3_stmt) statement = roux_sqlite_prepare_user(job->database, query, err);
    if (!statement)
        return NULL;
    if (!sqlite3_stmt_readonly(statement) || !sqlite3_column_count(statement)) {
        roux_error_set(err, ROUX_ERROR_SQL, "an output's query must be a SELECT");
        roux_error_sql(err, query, -1);
        return NULL;
    }
    g_autoptr(RouxSchema) schema = roux_sqlite_describe(job->database, statement, settled);
    return roux_schema_check_distinct(schema, err) ? g_steal_pointer(&schema) : NULL;
}

static bool fill_stage(const Job *job, RouxError **err)
{
    const RouxStageRequest *request = job->request;
    if (request->rows)
        return replace_table(job, request->rows->schema, request->rows, err);
    bool settled = false;
    g_autoptr(RouxSchema) schema = describe_query(job, &settled, err);
    if (!schema)
        return false;
    return request->as_view ? stage_view(job, schema, err) : stage_query(job, schema, settled, err);
}

bool roux_sqlite_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *stage,
                       RouxError **err)
{
    RouxSqlite *self = (RouxSqlite *)conn;
    const char *name = request->place.name;
    if (!roux_monitor_check(conn->monitor, err) || !roux_sqlite_check_locked(self, err))
        return false;
    g_autoptr(GPtrArray) old = roux_sqlite_objects(self, name, err);
    if (!old || !roux_sqlite_begin_step(self, err))
        return false;

    RouxStage filled = {0};
    Job job = {.database = self, .request = request, .name = name, .old = old, .stage = &filled};
    bool ok = fill_stage(&job, err) && roux_sqlite_catalog_update(self, name, err);
    if (!roux_sqlite_end_step(self, ok, err)) {
        roux_schema_free(filled.schema);
        return false;
    }
    g_hash_table_add(self->staged, g_ascii_strdown(name, -1));
    filled.name = g_strdup(name);
    *stage = filled;
    return true;
}
