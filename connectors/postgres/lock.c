#include "connectors/postgres/lock.h"

#include "base/monitor.h"
#include "connection/connection.h"
#include "connectors/common/turns.h"
#include "connectors/postgres/ledger.h"
#include "connectors/postgres/postgres.h"
#include "connectors/postgres/target.h"

static const char prepare_locking[] =
    "PREPARE roux_lock(text) AS SELECT pg_try_advisory_lock" ROUX_PG_LOCK_KEY ";"
    "PREPARE roux_unlock(text) AS SELECT pg_advisory_unlock" ROUX_PG_LOCK_KEY ";"
    "PREPARE roux_look(text, text, text) AS SELECT to_regclass($1)::oid,"
    " (SELECT relkind FROM pg_class WHERE oid = (SELECT to_regclass($1))),"
    " to_regclass($2) IS NOT NULL, to_regclass($3) IS NOT NULL;";
enum { TARGET_OID, TARGET_KIND, HAS_STAGE, HAS_LEDGER };

/* Outputs */

static RouxPgOutput *output_new(const char *schema, const char *name)
{
    RouxPgOutput *output = g_new0(RouxPgOutput, 1);
    output->schema = g_strdup(schema);
    output->name = g_strdup(name);
    output->target_sql = roux_pg_format("%T", schema, name);
    output->key = roux_table_lock_key(output->target_sql);
    output->stage_name = g_strconcat(ROUX_PG_STAGE_PREFIX, output->key, NULL);
    output->stage_sql = roux_pg_format("%T", schema, output->stage_name);
    return output;
}

void roux_pg_staged_clear(RouxPgStaged *staged)
{
    g_clear_pointer(&staged->indexes, g_ptr_array_unref);
    *staged = (RouxPgStaged){0};
}

void roux_pg_output_free(void *data)
{
    RouxPgOutput *output = data;
    roux_pg_staged_clear(&output->staged);
    g_free(output->schema);
    g_free(output->name);
    g_free(output->key);
    g_free(output->target_oid);
    g_free(output->stage_name);
    g_free(output->target_sql);
    g_free(output->stage_sql);
    g_free(output);
}

static RouxPgOutput *find_output(const RouxPg *pg, const char *schema, const char *name)
{
    for (guint i = 0; i < pg->outputs->len; i++) {
        RouxPgOutput *output = pg->outputs->pdata[i];
        if (strcmp(output->name, name) == 0 && strcmp(output->schema, schema) == 0)
            return output;
    }
    return NULL;
}

RouxPgOutput *roux_pg_output(const RouxPg *pg, const RouxPlace *place)
{
    RouxPgOutput *output = find_output(pg, roux_conn_schema_of(&pg->base, place), place->name);
    g_assert(output);
    return output;
}

bool roux_pg_check_name(const char *name, RouxError **err)
{
    size_t limit = roux_postgres_dialect.max_name_bytes;
    if (strlen(name) <= limit)
        return true;
    roux_error_set(err, ROUX_ERROR_LIMIT,
                   "the name \"%s\" is longer than the %zu bytes that PostgreSQL keeps", name,
                   limit);
    return roux_error_hint(err, "Choose a shorter one.");
}

/* Sweeping */

static bool drop_quietly(RouxPg *pg, RouxPgKind kind, const char *table_sql)
{
    g_autofree char *sql = roux_pg_format(
        ROUX_PG_BEGIN_SCRATCH "SET LOCAL lock_timeout = 500; DROP %s IF EXISTS %s; COMMIT",
        roux_pg_keyword(kind), table_sql);
    return roux_pg_clean_up(pg, sql) || roux_pg_roll_back(pg);
}

static bool is_staged_here(const RouxPg *pg, const char *key)
{
    for (guint i = 0; i < pg->outputs->len; i++) {
        const RouxPgOutput *output = pg->outputs->pdata[i];
        if (output->staged.kind && strcmp(output->key, key) == 0)
            return true;
    }
    return false;
}

static bool drop_stage_if_abandoned(RouxPg *pg, RouxPgKind kind, const char *table_sql,
                                    const char *key)
{
    if (is_staged_here(pg, key))
        return false;
    g_autofree char *lock = roux_pg_format("EXECUTE roux_lock(%L)", key);
    g_autofree char *unlock = roux_pg_format("EXECUTE roux_unlock(%L)", key);
    g_autoptr(PGresult) locked = roux_pg_fetch(pg, lock, NULL);
    if (locked && !roux_pg_is_true(locked, 0, 0))
        return false;
    bool dropped = locked && drop_quietly(pg, kind, table_sql);
    roux_pg_clean_up(pg, unlock);
    return dropped;
}

/* Returns whether it dropped anything, which may have set something else free. */
static bool sweep_once(RouxPg *pg)
{
    /* Not oid::regclass, which gives the name of this instant: a stage may just have been
     * published. */
    static const char find[] =
        "SELECT relkind, format('%s.%I', relnamespace::regnamespace, relname),"
        " substring(relname FROM '^" ROUX_PG_STAGE_PREFIX "(.*)')"
        " FROM pg_class c WHERE relname ~ '^_roux_' AND relkind IN ('r', 'v')"
        " AND relname ~ '^(" ROUX_PG_STAGE_PREFIX "[0-9a-f]{16}|" ROUX_PG_RETIRED_PREFIX "\\d+)$'"
        " AND pg_has_role(relowner, 'USAGE') AND NOT EXISTS ("
        "  SELECT FROM pg_depend d JOIN pg_rewrite r ON r.oid = d.objid AND r.ev_class <> c.oid"
        "  WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid = c.oid"
        "  AND d.classid = 'pg_rewrite'::regclass OFFSET 0)";
    g_autoptr(PGresult) found = roux_pg_fetch(pg, find, NULL);
    bool dropped = false;
    for (int i = 0; i < PQntuples(found); i++) {
        RouxPgKind kind = (RouxPgKind)*PQgetvalue(found, i, 0);
        const char *table_sql = PQgetvalue(found, i, 1);
        dropped |= PQgetisnull(found, i, 2)
                       ? drop_quietly(pg, kind, table_sql)
                       : drop_stage_if_abandoned(pg, kind, table_sql, PQgetvalue(found, i, 2));
    }
    return dropped;
}

void roux_pg_sweep(RouxPg *pg)
{
    while (sweep_once(pg))
        continue;
}

/* Locking */

/* Polls, because the blocking form would hold a snapshot all the while. */
static bool await_lock(RouxPg *pg, const char *key, const char *name, RouxError **err)
{
    g_autofree char *attempt = roux_pg_format("EXECUTE roux_lock(%L)", key);
    for (int tries = 0;; tries++) {
        g_autoptr(PGresult) result = roux_pg_fetch(pg, attempt, err);
        if (!result || roux_pg_is_true(result, 0, 0))
            return result != NULL;
        if (tries == ROUX_TRIES_BEFORE_NOTICE)
            roux_monitor_notice(pg->base.monitor, "waiting for another build to finish \"%s\"",
                                name);
        if (!roux_monitor_pause(pg->base.monitor, tries, err))
            return false;
    }
}

/* Two sessions that both create it "if not exists" would collide. */
static bool make_ledger(RouxPg *pg, const char *schema, const char *ledger_sql, RouxError **err)
{
    g_autofree char *key = roux_table_lock_key(ledger_sql);
    g_autofree char *unlock = roux_pg_format("EXECUTE roux_unlock(%L)", key);
    bool made = await_lock(pg, key, ROUX_LEDGER_TABLE, err) && roux_pg_make_ledger(pg, schema, err);
    roux_pg_clean_up(pg, unlock);
    return made || roux_error_wrap(err, "cannot make the ledger in schema \"%s\"", schema);
}

static bool lock_output(RouxPg *pg, RouxPgOutput *output, RouxError **err)
{
    g_autofree char *ledger_sql = roux_pg_format("%T", output->schema, ROUX_LEDGER_TABLE);
    g_autofree char *look = roux_pg_format("EXECUTE roux_look(%L, %L, %L)", output->target_sql,
                                           output->stage_sql, ledger_sql);
    /* The statement that gets the lock may have begun before the last holder committed. */
    g_autoptr(PGresult) found =
        await_lock(pg, output->key, output->name, err) ? roux_pg_fetch(pg, look, err) : NULL;
    if (!found)
        return false;
    output->target_kind = (RouxPgKind)*PQgetvalue(found, 0, TARGET_KIND);
    if (output->target_kind)
        output->target_oid = g_strdup(PQgetvalue(found, 0, TARGET_OID));
    if (roux_pg_is_true(found, 0, HAS_STAGE))
        roux_pg_sweep(pg);
    if (!roux_pg_is_true(found, 0, HAS_LEDGER) && !make_ledger(pg, output->schema, ledger_sql, err))
        return false;
    pg->ledger_schema = output->schema;
    return true;
}

static bool prepare_to_write(RouxPg *pg, RouxError **err)
{
    if (pg->read_only) {
        roux_error_set(err, ROUX_ERROR_REFUSED, "cannot write through a read-only connection");
        return roux_error_hint(err, "Send the output to another connection, or remove read_only.");
    }
    if (!roux_pg_check_no_transaction(pg, err))
        return false;
    if (pg->has_written)
        return true;
    g_autofree char *sql = g_strconcat(prepare_locking, roux_pg_prepare_target, NULL);
    if (!roux_pg_run(pg, sql, err)) {
        roux_pg_clean_up(pg, "DEALLOCATE ALL"); /* none can be prepared twice */
        return false;
    }
    pg->has_written = true;
    roux_pg_sweep(pg);
    return true;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp((*(RouxPgOutput *const *)a)->key, (*(RouxPgOutput *const *)b)->key);
}

bool roux_pg_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err)
{
    RouxPg *pg = (RouxPg *)conn;
    if (!prepare_to_write(pg, err))
        return false;
    g_assert(pg->outputs->len == 0);
    bool locked = true;
    for (size_t i = 0; locked && i < n; i++) {
        const char *schema = roux_conn_schema_of(&pg->base, &places[i]);
        locked = roux_pg_check_name(schema, err) && roux_pg_check_name(places[i].name, err);
        if (!find_output(pg, schema, places[i].name))
            g_ptr_array_add(pg->outputs, output_new(schema, places[i].name));
    }
    /* All builds lock in one order, so none waits for another that waits for it. */
    g_ptr_array_sort(pg->outputs, compare_keys);
    for (guint i = 0; locked && i < pg->outputs->len; i++)
        locked = lock_output(pg, pg->outputs->pdata[i], err);
    if (!locked)
        roux_pg_unlock(conn);
    return locked;
}

void roux_pg_unlock(RouxConn *conn)
{
    RouxPg *pg = (RouxPg *)conn;
    roux_pg_roll_back(pg);
    /* Views first, since they may read the other stages. */
    static const RouxPgKind kinds[] = {ROUX_PG_VIEW, ROUX_PG_TABLE};
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++) {
        for (guint i = 0; i < pg->outputs->len; i++) {
            const RouxPgOutput *output = pg->outputs->pdata[i];
            if (output->staged.kind == kinds[k])
                drop_quietly(pg, kinds[k], output->stage_sql);
        }
    }
    /* One that was never got is only a warning. */
    g_autoptr(GString) sql = g_string_new(NULL);
    for (guint i = 0; i < pg->outputs->len; i++)
        roux_pg_append(sql, "EXECUTE roux_unlock(%L);",
                       ((RouxPgOutput *)pg->outputs->pdata[i])->key);
    if (sql->len)
        roux_pg_clean_up(pg, sql->str);
    pg->ledger_schema = NULL;
    g_ptr_array_set_size(pg->outputs, 0);
}
