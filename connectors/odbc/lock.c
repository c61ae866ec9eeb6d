#include "connectors/odbc/lock.h"

#include "connection/connection.h"
#include "connectors/common/turns.h"
#include "connectors/odbc/catalog.h"
#include "connectors/odbc/ledger.h"

#define WORK_PREFIX "_roux_work_"

static RouxOdbcOutput *output_new(const RouxOdbc *self, const RouxPlace *place)
{
    RouxOdbcOutput *output = g_new0(RouxOdbcOutput, 1);
    output->schema = g_strdup(roux_conn_schema_of(&self->base, place));
    output->name = g_strdup(place->name);
    output->target_sql = roux_odbc_format(self, "%T", output->schema, output->name);
    output->key = roux_table_lock_key(output->target_sql);
    return output;
}

void roux_odbc_output_free(void *data)
{
    RouxOdbcOutput *output = data;
    g_free(output->schema);
    g_free(output->name);
    g_free(output->target_sql);
    g_free(output->key);
    g_free(output);
}

RouxOdbcOutput *roux_odbc_output(const RouxOdbc *self, const RouxPlace *place)
{
    for (size_t i = 0; i < self->outputs->len; i++) {
        RouxOdbcOutput *output = self->outputs->pdata[i];
        if (g_str_equal(output->name, place->name) &&
            g_strcmp0(output->schema, roux_conn_schema_of(&self->base, place)) == 0)
            return output;
    }
    g_assert_not_reached();
}

/* Where locks hold on one machine only, the random part keeps two builds' rows apart. */
char *roux_odbc_work_name(const RouxOdbcOutput *output)
{
    return g_strdup_printf(WORK_PREFIX "%s_%08x", output->key, g_random_int());
}

char *roux_odbc_drop_statement(const char *table_sql, bool is_view)
{
    return g_strconcat(is_view ? "DROP VIEW " : "DROP TABLE ", table_sql, NULL);
}

void roux_odbc_discard(RouxOdbc *self, RouxOdbcStage *stage, bool still_there)
{
    if (stage->name && still_there)
        roux_odbc_clean_up_take(self, roux_odbc_drop_statement(stage->sql, stage->view_query));
    g_free(stage->name);
    g_free(stage->sql);
    g_free(stage->view_query);
    roux_schema_free(stage->columns);
    g_clear_pointer(&stage->indexes, g_ptr_array_unref);
    *stage = (RouxOdbcStage){0};
}

static char *lock_statement(const RouxOdbc *self, const char *form, size_t index)
{
    g_autofree char *key =
        roux_odbc_format(self, "%L", ((RouxOdbcOutput *)self->outputs->pdata[index])->key);
    return roux_odbc_expand(form, key);
}

static void release(RouxOdbc *self, size_t n_held)
{
    for (size_t i = 0; i < n_held; i++)
        roux_odbc_clean_up_take(self, lock_statement(self, self->vendor->unlock, i));
}

/* Takes all the locks or none, so that two builds cannot wait for each other. */
static bool try_locks(RouxOdbc *self, bool *taken, RouxError **err)
{
    *taken = true;
    for (size_t i = 0; i < self->outputs->len; i++) {
        g_autoptr(json_t) answer =
            roux_odbc_fetch_take(self, lock_statement(self, self->vendor->try_lock, i), err);
        *taken = g_strcmp0(roux_json_cell(answer, 0, 0), "1") == 0;
        if (!*taken) {
            release(self, answer ? i : i + 1);
            return answer != NULL;
        }
    }
    return true;
}

static bool lock_in_database(RouxOdbc *self, RouxError **err)
{
    bool taken = false;
    for (int attempt = 0; try_locks(self, &taken, err) && !taken; attempt++) {
        if (!roux_pause_for_turn(self->base.monitor, attempt, err))
            break;
    }
    return taken;
}

static bool lock_on_machine(RouxOdbc *self, RouxError **err)
{
    g_auto(GStrv) keys = g_new0(char *, self->outputs->len + 1);
    for (size_t i = 0; i < self->outputs->len; i++)
        keys[i] =
            g_strconcat(self->address, ((RouxOdbcOutput *)self->outputs->pdata[i])->key, NULL);
    self->machine_lock =
        roux_machine_lock_acquire((const char *const *)keys, self->base.monitor, err);
    return self->machine_lock != NULL;
}

/* Drops what a killed build has left. */
static bool sweep(RouxOdbc *self, const RouxOdbcOutput *output, RouxError **err)
{
    g_autofree char *pattern = g_strconcat(WORK_PREFIX, output->key, "%", NULL);
    g_autoptr(json_t) tables = roux_odbc_list_tables(self, output->schema, pattern, err);
    for (size_t i = 0; i < json_array_size(tables); i++) {
        g_autofree char *table_sql =
            roux_odbc_format(self, "%T", output->schema, roux_json_cell(tables, i, 0));
        roux_odbc_clean_up_take(self,
                                roux_odbc_drop_statement(table_sql, roux_odbc_is_view(tables, i)));
    }
    return tables != NULL;
}

static bool check_places(const RouxOdbc *self, const RouxPlace *places, size_t n, RouxError **err)
{
    size_t limit = self->dialect.max_name_bytes;
    if (self->settings->read_only)
        return roux_error_set(err, ROUX_ERROR_REFUSED, "the connection is read-only");
    for (size_t i = 0; limit && i < n; i++) {
        if (strlen(places[i].name) <= limit)
            continue;
        roux_error_set(err, ROUX_ERROR_LIMIT, "the name \"%s\" is longer than %s's %zu bytes",
                       places[i].name, self->dialect.name, limit);
        return roux_error_hint(err, "Choose a shorter one.");
    }
    return true;
}

bool roux_odbc_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    if (!check_places(self, places, n, err))
        return false;
    for (size_t i = 0; i < n; i++)
        g_ptr_array_add(self->outputs, output_new(self, &places[i]));
    if (!(self->vendor->try_lock ? lock_in_database : lock_on_machine)(self, err)) {
        g_ptr_array_set_size(self->outputs, 0);
        return false;
    }
    if (self->vendor->before_writing)
        roux_odbc_run(self, self->vendor->before_writing, NULL);
    for (size_t i = 0; i < n; i++) {
        const RouxOdbcOutput *output = self->outputs->pdata[i];
        if (!roux_odbc_make_ledger(self, output->schema, err) || !sweep(self, output, err)) {
            roux_odbc_unlock(conn);
            return false;
        }
    }
    roux_odbc_enter_schema(self);
    return true;
}

void roux_odbc_unlock(RouxConn *conn)
{
    RouxOdbc *self = (RouxOdbc *)conn;
    if (self->is_amending) {
        self->is_amending = false;
        roux_odbc_end(self, false, NULL);
    }
    for (size_t i = self->outputs->len; i-- > 0;)
        roux_odbc_discard(self, &((RouxOdbcOutput *)self->outputs->pdata[i])->stage, true);
    release(self, self->machine_lock ? 0 : self->outputs->len);
    g_clear_pointer(&self->machine_lock, roux_machine_lock_release);
    g_ptr_array_set_size(self->outputs, 0);
}
