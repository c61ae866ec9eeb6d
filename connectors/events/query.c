#include "connectors/events/query.h"

#include "base/hash.h"
#include "base/reader.h"
#include "base/spool.h"
#include "base/suggest.h"
#include "connection/connection.h"
#include "connectors/events/conn.h"
#include "connectors/events/tables.h"
#include "connectors/sqlite/database.h"
#include "eventstore/sql/functions.h"
#include "eventstore/sql/statement.h"

static RouxEventTable *open_table(void *data, const char *name, RouxError **err)
{
    RouxEventsConn *self = data;
    g_autoptr(RouxError) error = NULL;
    RouxEventTable *table = roux_events_table(self, name, &error);
    if (table)
        return table;
    if (error->code == ROUX_ERROR_CONNECTION) {
        roux_error_take(err, g_steal_pointer(&error));
        return NULL;
    }
    g_auto(GStrv) names = roux_events_table_names(self->settings, self->base.monitor);
    for (char **each = names; *each; each++)
        if (g_ascii_strcasecmp(*each, name) == 0 &&
            !g_strv_contains((const char *const *)names, name))
            return roux_events_table(self, *each, err);
    if (error->code != ROUX_ERROR_NOT_FOUND) {
        roux_error_take(err, g_steal_pointer(&error));
        return NULL;
    }
    roux_error_set(err, ROUX_ERROR_SQL, "no such table: %s", name);
    if (*names)
        roux_error_suggest(err, name, (const char *const *)names, g_strv_length(names));
    else
        roux_error_hint(
            err, "The store is empty. Fill it with recipe.events or \"roux events ingest\".");
    return NULL;
}

static const RouxTemporary *find_temporary(void *data, const char *name)
{
    const RouxEventsConn *self = data;
    return self->temporaries ? g_hash_table_lookup(self->temporaries, name) : NULL;
}

static void temporary_free(void *data)
{
    roux_schema_free(((RouxTemporary *)data)->schema);
    g_free(data);
}

static RouxConn *open_sqlite(void *data, sqlite3 **db, RouxError **err)
{
    RouxEventsConn *self = data;
    if (!self->sqlite) {
        self->sqlite =
            roux_conn_open(&roux_sqlite_connector, &self->sqlite_settings, true, NULL, err);
        if (!self->sqlite)
            return NULL;
        roux_event_functions_register(((RouxSqlite *)self->sqlite)->db, &self->sqlite->monitor);
        self->temporaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, temporary_free);
    }
    self->sqlite->monitor = self->base.monitor;
    if (db)
        *db = ((RouxSqlite *)self->sqlite)->db;
    return self->sqlite;
}

static RouxEventHost host_of(RouxConn *conn)
{
    return (RouxEventHost){.open_table = open_table,
                           .find_temporary = find_temporary,
                           .open_sqlite = open_sqlite,
                           .data = conn,
                           .udfs = ((RouxEventsConn *)conn)->settings->udfs,
                           .monitor = conn->monitor,
                           .lender = &((RouxEventsConn *)conn)->lender,
                           .now_us = conn->now_us ? conn->now_us : g_get_real_time()};
}

RouxReader *roux_events_query(RouxConn *conn, const char *sql, RouxError **err)
{
    RouxEventHost host = host_of(conn);
    return roux_event_statement_run(&host, sql, NULL, err);
}

static bool load(RouxEventsConn *self, const char *name, RouxReader *rows, bool is_sampled,
                 RouxError **err)
{
    RouxConn *sqlite = open_sqlite(self, NULL, err);
    if (!sqlite || !roux_conn_load_temporary(sqlite, name, rows, err))
        return false;
    RouxTemporary *temporary = g_new(RouxTemporary, 1);
    *temporary = (RouxTemporary){roux_schema_copy(rows->schema), is_sampled};
    g_hash_table_insert(self->temporaries, g_ascii_strdown(name, -1), temporary);
    return true;
}

bool roux_events_load_temporary(RouxConn *conn, const char *name, RouxReader *rows, RouxError **err)
{
    return load((RouxEventsConn *)conn, name, rows, false, err);
}

/* Unlike a plain load, it remembers that the rows have weights, which SQLite would ignore. */
bool roux_events_query_temporary(RouxConn *conn, const char *name, const RouxStageRequest *request,
                                 RouxStage *filled, RouxError **err)
{
    RouxEventHost host = host_of(conn);
    bool is_sampled = false;
    int64_t n_rows = 0;
    RouxReader *result = roux_event_statement_run(&host, request->query, &is_sampled, err);
    result = roux_spool_all_take(roux_reader_settle_take(result, request->types, err), err);
    g_autoptr(RouxReader) rows = roux_reader_watch_take(result, roux_count_rows, &n_rows);
    if (!rows || !load((RouxEventsConn *)conn, name, rows, is_sampled, err))
        return false;
    *filled = (RouxStage){roux_schema_copy(rows->schema), n_rows, g_strdup(name)};
    return true;
}

/* A store has no views, so a name can only lead to the table of that name. But what is read from
 * an archive may depend on the login. */
bool roux_events_inspect(RouxConn *conn, const char *sql, unsigned extras, RouxInspection *found,
                         RouxError **err)
{
    RouxEventHost host = host_of(conn);
    found->reads = roux_event_statement_reads(&host, sql, err);
    g_autoptr(GString) logins = g_string_new(NULL);
    if (!found->reads ||
        !roux_event_statement_logins(&host, sql, extras & ROUX_INSPECT_RIGHTS, logins, err))
        return false;
    found->meaning = roux_hash(logins->str, logins->len);
    return true;
}
