#include "connectors/postgres/stage.h"

#include "base/hash.h"
#include "connectors/common/indexes.h"
#include "connectors/postgres/cast.h"
#include "connectors/postgres/copy.h"
#include "connectors/postgres/decode.h"

enum { MIN_ROWS_TO_ANALYZE = 1000 };

char *roux_pg_index_prefix(const char *columns_sql)
{
    g_autofree char *hash = roux_hash(columns_sql, strlen(columns_sql));
    return g_strdup_printf(ROUX_PG_INDEX_PREFIX "%.16s_", hash);
}

void roux_pg_append_index(GString *sql, const char *table_sql, const char *columns_sql)
{
    /* The target's index is still there while the stage's is made, so their names must differ. */
    g_autofree char *prefix = roux_pg_index_prefix(columns_sql);
    g_autofree char *name = g_strdup_printf("%s%08x%08x", prefix, g_random_int(), g_random_int());
    roux_pg_append(sql, "CREATE INDEX %I ON %s (%s);", name, table_sql, columns_sql);
}

void roux_pg_append_analyze(GString *sql, const char *table_sql, int64_t n_rows)
{
    /* A small sample serves the next recipe; autovacuum takes the full one later. */
    if (n_rows >= MIN_ROWS_TO_ANALYZE)
        roux_pg_append(sql, "SET LOCAL default_statistics_target = 10; ANALYZE %s;", table_sql);
}

/* Filling */

/* Runs the user's query between two texts of ours. */
static PGresult *run_around(RouxPg *pg, const char *lead, const char *query, const char *tail,
                            RouxError **err)
{
    g_autofree char *sql = g_strconcat(lead, query, tail, NULL);
    pg->running_user_sql = true;
    pg->name_was_cut = false;
    g_autoptr(PGresult) result = roux_pg_send(pg, sql, err) ? roux_pg_finish(pg, err) : NULL;
    if (!result)
        roux_pg_blame(pg, lead, query, err);
    pg->running_user_sql = false;
    if (result && pg->name_was_cut) {
        roux_error_set(err, ROUX_ERROR_LIMIT,
                       "a name in the query is longer than the %zu bytes that PostgreSQL keeps",
                       roux_postgres_dialect.max_name_bytes);
        roux_error_hint(err, "Choose a shorter one.");
        roux_error_sql(err, query, -1);
        return NULL;
    }
    return g_steal_pointer(&result);
}

static PGresult *create_with_casts(RouxPg *pg, const char *create, const RouxStageRequest *request,
                                   RouxError **err)
{
    g_autoptr(PGresult) shape =
        run_around(pg, "SELECT * FROM (", request->query, "\n) q LIMIT 0", err);
    if (!shape)
        return NULL;
    g_autoptr(RouxSchema) source = roux_pg_result_schema(shape);
    g_autoptr(GString) lead = g_string_new(create);
    g_string_append(lead, "SELECT ");
    if (!roux_pg_append_casts(lead, source, request->types, err))
        return NULL;
    /* OFFSET 0 has each value computed once, however often its cast mentions it. */
    g_string_append(lead, " FROM (SELECT * FROM (");
    PGresult *created = run_around(pg, lead->str, request->query, "\n) q OFFSET 0) q", err);
    if (!created)
        roux_pg_explain_cast(pg, source, request->types, err);
    return created;
}

static bool fill_from_query(RouxPg *pg, const char *table_sql, const RouxStageRequest *request,
                            RouxPgStaged *staged, RouxError **err)
{
    g_autofree char *create =
        roux_pg_format("CREATE %s %s AS ", roux_pg_keyword(staged->kind), table_sql);
    g_autoptr(PGresult) created = request->types && request->types->n_fields
                                      ? create_with_casts(pg, create, request, err)
                                      : run_around(pg, create, request->query, "", err);
    if (created)
        staged->n_rows = request->as_view ? -1 : g_ascii_strtoll(PQcmdTuples(created), NULL, 10);
    return created != NULL;
}

/* Describing */

/* Types the numerics that have no precision, all in one scan. */
static bool infer_decimals(RouxPg *pg, const char *table_sql, RouxSchema *schema, RouxError **err)
{
    g_autoptr(GString) sql = g_string_new(NULL);
    for (size_t i = 0; i < schema->n_fields; i++) {
        const char *name = schema->fields[i].name;
        if (schema->fields[i].inferred)
            roux_pg_append(sql,
                           "%s concat_ws(' ', length(trunc(max(abs(%I))"
                           " FILTER (WHERE scale(%I) IS NOT NULL))::text), max(scale(%I)))",
                           sql->len ? "," : "SELECT", name, name, name);
    }
    if (!sql->len)
        return true;
    roux_pg_append(sql, " FROM %s", table_sql);
    g_autoptr(PGresult) digits = roux_pg_fetch(pg, sql->str, err);
    bool typed = digits != NULL;
    int column = 0;
    for (size_t i = 0; typed && i < schema->n_fields; i++) {
        RouxField *field = &schema->fields[i];
        if (!field->inferred)
            continue;
        char *rest = NULL;
        int whole_digits = (int)g_ascii_strtoll(PQgetvalue(digits, 0, column++), &rest, 10);
        int scale = (int)g_ascii_strtoll(rest, NULL, 10);
        typed = roux_pg_infer_decimal(field->name, whole_digits, scale, &field->type, err);
    }
    return typed;
}

static RouxSchema *describe(RouxPg *pg, const char *table_sql, RouxPgKind kind, RouxError **err)
{
    g_autofree char *sql = roux_pg_format("SELECT * FROM %s WHERE false", table_sql);
    g_autoptr(PGresult) shape = roux_pg_fetch(pg, sql, err);
    if (!shape)
        return NULL;
    g_autoptr(RouxSchema) schema = roux_pg_result_schema(shape);
    if (kind == ROUX_PG_TABLE && !infer_decimals(pg, table_sql, schema, err))
        return NULL;
    return g_steal_pointer(&schema);
}

static GPtrArray *index_columns(const RouxStageRequest *request, const RouxSchema *schema,
                                RouxError **err)
{
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < request->n_indexes; i++) {
        g_autofree char *list =
            roux_index_columns(&request->indexes[i], schema, &roux_postgres_dialect, NULL, err);
        if (!list)
            return NULL;
        if (!g_ptr_array_find_with_equal_func(lists, list, g_str_equal, NULL))
            g_ptr_array_add(lists, g_steal_pointer(&list));
    }
    return g_steal_pointer(&lists);
}

/* Staging */

static RouxSchema *make_stage(RouxPg *pg, const RouxPgOutput *output,
                              const RouxStageRequest *request, RouxPgStaged *staged,
                              RouxError **err)
{
    /* An earlier stage stays until this one is whole, and the query may read it. */
    g_autofree char *name = g_strconcat(output->stage_name, output->staged.kind ? "_2" : "", NULL);
    g_autofree char *table_sql = roux_pg_format("%T", output->schema, name);
    if (!roux_pg_run(pg, ROUX_PG_BEGIN_SCRATCH, err))
        return NULL;
    bool filled = request->rows ? roux_pg_load(pg, table_sql, request->rows, &staged->n_rows, err)
                                : fill_from_query(pg, table_sql, request, staged, err);
    if (!filled)
        return NULL;
    g_autoptr(RouxSchema) schema = request->rows ? roux_schema_copy(request->rows->schema)
                                                 : describe(pg, table_sql, staged->kind, err);
    staged->indexes = schema ? index_columns(request, schema, err) : NULL;
    if (!staged->indexes)
        return NULL;

    g_autoptr(GString) sql = g_string_new(NULL);
    for (guint i = 0; i < staged->indexes->len; i++)
        roux_pg_append_index(sql, table_sql, staged->indexes->pdata[i]);
    roux_pg_append_analyze(sql, table_sql, staged->n_rows);
    if (output->staged.kind)
        roux_pg_append(sql, "DROP %s %s; ALTER TABLE %s RENAME TO %I;",
                       roux_pg_keyword(output->staged.kind), output->stage_sql, table_sql,
                       output->stage_name);
    g_string_append(sql, "COMMIT");
    return roux_pg_run(pg, sql->str, err) ? g_steal_pointer(&schema) : NULL;
}

bool roux_pg_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *stage,
                   RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    RouxPgOutput *output = roux_pg_output(pg, &request->place);
    if (!roux_check_indexable(request, err) || !roux_pg_check_no_transaction(pg, err))
        return false;

    int64_t started_us = g_get_monotonic_time();
    RouxPgStaged staged = {.kind = request->as_view ? ROUX_PG_VIEW : ROUX_PG_TABLE,
                           .frozen = request->rows != NULL};
    RouxSchema *schema = make_stage(pg, output, request, &staged, err);
    if (!schema) {
        roux_pg_staged_clear(&staged);
        return roux_pg_roll_back(pg);
    }
    staged.took_us = g_get_monotonic_time() - started_us;
    roux_pg_staged_clear(&output->staged);
    output->staged = staged;
    *stage = (RouxStage){schema, staged.n_rows, g_strdup(output->stage_name)};
    return true;
}

/* It joins a transaction of the user's, if one is open. */
bool roux_pg_load_temporary(RouxConn *conn, const char *name, RouxReader *rows, RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    if (!roux_pg_check_name(name, err))
        return false;
    bool nested = pg->in_user_transaction;
    g_autofree char *table_sql = roux_pg_format("pg_temp.%I", name);
    g_autofree char *begin =
        roux_pg_format("%s DROP TABLE IF EXISTS %s",
                       nested ? "SAVEPOINT roux_load;" : ROUX_PG_BEGIN_SCRATCH, table_sql);
    int64_t n_rows = 0;
    if (roux_pg_run(pg, begin, err) && roux_pg_load(pg, table_sql, rows, &n_rows, err)) {
        g_autoptr(GString) end = g_string_new(NULL);
        roux_pg_append_analyze(end, table_sql, n_rows);
        g_string_append(end, nested ? "RELEASE roux_load" : "COMMIT");
        if (roux_pg_run(pg, end->str, err))
            return true;
    }
    if (!nested || !roux_pg_clean_up(pg, "ROLLBACK TO roux_load; RELEASE roux_load"))
        roux_pg_roll_back(pg);
    return false;
}

bool roux_pg_query_temporary(RouxConn *conn, const char *name, const RouxStageRequest *request,
                             RouxStage *filled, RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    g_autofree char *table_sql = roux_pg_format("pg_temp.%I", name);
    g_autofree char *begin =
        roux_pg_format(ROUX_PG_BEGIN_SCRATCH "DROP TABLE IF EXISTS %s", table_sql);
    RouxPgStaged staged = {.kind = ROUX_PG_TABLE};
    if (!roux_pg_check_no_transaction(pg, err))
        return false;
    g_autoptr(RouxSchema) schema =
        roux_pg_run(pg, begin, err) && fill_from_query(pg, table_sql, request, &staged, err)
            ? describe(pg, table_sql, staged.kind, err)
            : NULL;
    g_autofree char *end =
        roux_pg_format("SET LOCAL default_statistics_target = 10; ANALYZE %s; COMMIT", table_sql);
    if (!schema || !roux_pg_run(pg, end, err))
        return roux_pg_roll_back(pg);
    *filled = (RouxStage){g_steal_pointer(&schema), staged.n_rows, g_strdup(name)};
    return true;
}
