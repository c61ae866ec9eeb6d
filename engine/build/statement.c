/* Running a bound statement, and placing its errors. */
#include "build/statement.h"

#include <string.h>

#include "base/reader.h"
#include "base/spool.h"
#include "base/text.h"
#include "flow/scan.h"

void roux_bound_free(RouxBound *bound)
{
    if (!bound)
        return;
    roux_rewrite_free(bound->rewrite);
    g_ptr_array_unref(bound->other_tables);
    g_free(bound->narrowed);
    g_free(bound->user_sql);
    g_free(bound->user_file);
    g_free(bound);
}

static bool is_about_table(const RouxError *error, const char *name)
{
    g_autofree char *quoted = g_strdup_printf("\"%s\"", name);
    g_autofree char *last_part = g_strdup_printf(".%s'", name); /* of 'schema.name' */
    return strstr(error->message, quoted) || strstr(error->message, last_part) ||
           g_str_has_suffix(error->message, name);
}

/* A name that is no dataset goes to the database as it is, so only its answer shows a slip. */
static void hint_at_dataset(const RouxBound *bound, RouxError **err)
{
    const RouxError *root = roux_error_root(*err);
    for (size_t i = 0; root->code == ROUX_ERROR_SQL && i < bound->other_tables->len; i++) {
        const char *name = bound->other_tables->pdata[i];
        g_autoptr(RouxError) miss = NULL;
        if (is_about_table(root, name) && !roux_flow_dataset(bound->flow, name, &miss) &&
            miss->hint)
            roux_error_hint(err, "No dataset is named \"%s\". %s", name, miss->hint);
    }
}

static void hint_at_template(const char *at_fault, RouxError **err)
{
    if (g_str_has_prefix(at_fault, "{{") || g_str_has_prefix(at_fault, "{%"))
        roux_error_replace_hint(err, "SQL has no templates here. Write a dataset's bare name, as "
                                     "in FROM orders, and a variable as :name.");
}

bool roux_bound_blame(const RouxBound *bound, RouxError **err)
{
    RouxError *root = err ? roux_error_root(*err) : NULL;
    if (bound->is_guarded)
        roux_error_replace_hint(err, NULL);
    if (!root || root->file)
        return false;
    /* The connector may have wrapped the statement in one of its own. */
    const char *inner = root->sql ? strstr(root->sql, bound->text) : NULL;
    if (root->sql && !inner)
        return roux_error_at(err, bound->user_line ? bound->user_file : NULL, bound->user_line);
    long offset = inner ? root->sql_offset - (inner - root->sql) : -1;
    bool placed = offset >= 0 && (size_t)offset <= strlen(bound->text);
    size_t origin = roux_rewrite_origin(bound->rewrite, placed ? (size_t)offset : 0);
    if (inner) {
        g_clear_pointer(&root->sql, g_free);
        roux_error_sql(err, bound->user_sql, placed ? (long)origin : -1);
        if (!bound->is_guarded)
            hint_at_dataset(bound, err);
        if (placed)
            hint_at_template(bound->user_sql + origin, err);
    }
    if (bound->user_line)
        roux_error_at(err, bound->user_file,
                      bound->user_line - 1 + roux_line_at(bound->user_sql, origin));
    return false;
}

RouxSchema *roux_bound_columns(const RouxBound *bound, RouxError **err)
{
    g_autofree char *sql = g_strdup_printf("SELECT * FROM (%s) q WHERE 1 = 0", bound->text);
    RouxSchema *columns = roux_reader_columns_take(roux_conn_query(bound->conn, sql, err), err);
    if (!columns)
        roux_bound_blame(bound, err);
    return columns;
}

/* A database may fail after it has given rows. */
typedef struct {
    RouxReader reader;
    RouxReader *source;
    RouxBound *bound;
} BoundReader;

static RouxRead bound_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    BoundReader *self = (BoundReader *)reader;
    RouxRead read = roux_reader_next(self->source, batch, err);
    if (read == ROUX_READ_FAILED)
        roux_bound_blame(self->bound, err);
    return read;
}

static void bound_close(RouxReader *reader)
{
    BoundReader *self = (BoundReader *)reader;
    roux_reader_close(self->source);
    roux_bound_free(self->bound);
    g_free(self);
}

RouxReader *roux_session_run_take(RouxSession *session, RouxBound *bound, RouxError **err)
{
    if (!bound)
        return NULL;
    RouxReader *rows = roux_conn_query(bound->conn, roux_bound_sql(bound), err);
    if (!bound->is_query) {
        /* Closing a reader early cancels its statement, which must not undo a write. */
        rows = roux_spool_all_take(rows, err);
        roux_session_spoil(session, bound->connection);
    }
    if (!rows) {
        roux_bound_blame(bound, err);
        roux_bound_free(bound);
        return NULL;
    }
    BoundReader *self = g_new(BoundReader, 1);
    *self = (BoundReader){{rows->schema, rows->unsettled, bound_next, bound_close}, rows, bound};
    return roux_session_count_take(session, &self->reader);
}

/* "No such table" says less than that a dataset has yet to be built. */
static void blame_unbuilt(RouxSession *session, const RouxStatement *statement, RouxError **error)
{
    for (size_t i = 0; i < statement->tables->len; i++) {
        const RouxTableRef *table = &g_array_index(statement->tables, RouxTableRef, i);
        const RouxDataset *dataset = roux_flow_dataset_at(roux_session_flow(session), table);
        g_autoptr(RouxError) unbuilt = NULL;
        if (!dataset || table->written || roux_session_check_built(session, dataset, &unbuilt))
            continue;
        /* A role's login may have no rights on the ledger. */
        if (unbuilt->code == ROUX_ERROR_NOT_FOUND || !roux_warehouse_role(session->warehouse)) {
            roux_error_free(*error);
            *error = g_steal_pointer(&unbuilt);
        }
        return;
    }
}

static bool has_event_table(RouxSession *session, const RouxConnection *connection,
                            const char *name)
{
    RouxConn *conn = roux_connection_holds_events(connection)
                         ? roux_session_conn(session, connection, ROUX_ACCESS_LOOK, NULL)
                         : NULL;
    g_auto(GStrv) names = conn ? roux_conn_list_ledger(conn, NULL, NULL) : NULL;
    return names && g_strv_contains((const char *const *)names, name);
}

/* Events make their table without a dataset, so nothing leads a query to its store. */
static void hint_at_store(RouxSession *session, const RouxStatement *statement,
                          const RouxConnection *asked, RouxError *error)
{
    const RouxFlow *flow = roux_session_flow(session);
    RouxError *root = roux_error_root(error);
    for (size_t i = 0; i < statement->tables->len; i++) {
        const RouxTableRef *table = &g_array_index(statement->tables, RouxTableRef, i);
        if (table->qualified || roux_flow_dataset_at(flow, table) ||
            !is_about_table(root, table->name))
            continue;
        for (size_t j = 0; j < flow->connections->len; j++) {
            const RouxConnection *store = flow->connections->pdata[j];
            if (store == asked || !has_event_table(session, store, table->name))
                continue;
            roux_error_replace_hint(&error, NULL);
            roux_error_hint(&error,
                            "It is an event table. Name its connection, as with -c %s, or declare "
                            "dataset \"%s\" { connection = \"%s\" }.",
                            store->name, table->name, store->name);
            return;
        }
    }
}

RouxReader *roux_session_ask(RouxSession *session, const RouxQuery *query,
                             const RouxStatement *statement, RouxError **err)
{
    RouxError *error = NULL;
    RouxBound *bound = roux_session_bind(session, query, statement, ROUX_BIND_UNWATCHED, &error);
    const RouxConnection *asked = bound ? bound->connection : NULL;
    RouxReader *rows = roux_session_run_take(session, bound, &error);
    if (rows)
        return rows;
    if (asked && error->code == ROUX_ERROR_SQL && !roux_warehouse_role(session->warehouse))
        hint_at_store(session, statement, asked, error);
    if (error->code == ROUX_ERROR_SQL || error->code == ROUX_ERROR_NOT_FOUND)
        blame_unbuilt(session, statement, &error);
    roux_error_take(err, error);
    return NULL;
}
