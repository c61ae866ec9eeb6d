/* Judging a record, whose members access_record.c lists. Every refusal is looked for before any
 * difference is, so that a role is never sent to run what it may not. */
#include "notebook/access.h"

#include "base/reader.h"
#include "base/type.h"
#include "notebook/access_record.h"

#define RUN_AGAIN "Run the notebook again."

typedef struct {
    const RouxFlow *flow;
    const RouxRole *role;
    const json_t *record;
    const char *sql;
    json_t *temporaries;
    const RouxConnection *connection;
    bool is_own; /* this role ran it, with the login that it has now */
    RouxInspection now;
} Case;

static const char *text_of(const json_t *object, const char *name)
{
    return roux_options_text(object, name, NULL);
}

static bool is_marked_take(const json_t *object, const char *name, json_t *mark)
{
    bool is_same = json_equal(json_object_get(object, name), mark);
    json_decref(mark);
    return is_same;
}

/* The role's list. */

static bool check_file(const Case *self, const json_t *file, const json_t *columns, RouxError **err)
{
    const RouxDataset *dataset = roux_flow_dataset(self->flow, text_of(file, "dataset"), err);
    return dataset && roux_role_check_dataset(self->role, dataset, columns, err);
}

/* Opaque code can read any column of a file's table without naming it. */
static bool check_files(const Case *self, RouxError **err)
{
    const char *table;
    const json_t *file;
    json_object_foreach (self->temporaries, table, file) {
        const json_t *used = self->now.is_opaque ? json_true() : json_object_get(file, "columns");
        if (text_of(file, "dataset") && !check_file(self, file, used, err))
            return false;
    }
    return true;
}

static bool check_reads(const Case *self, json_t *reads, RouxError **err)
{
    if (!reads) {
        const char *doubt = text_of(self->record, "doubt");
        roux_error_set(err, ROUX_ERROR_REFUSED, "what it read is not known%s%s", doubt ? ": " : "",
                       doubt ? doubt : "");
        return roux_error_hint(err, RUN_AGAIN);
    }
    const char *table;
    const json_t *columns;
    json_object_foreach (reads, table, columns) {
        const json_t *temporary = json_object_get(self->temporaries, table);
        if (temporary ? text_of(temporary, "dataset") && !check_file(self, temporary, columns, err)
                      : !roux_role_check_table(self->role, self->flow, self->connection, table,
                                               columns, err))
            return false;
    }
    return true;
}

/* The database. */

static bool load_stand_in(RouxConn *conn, const char *table, const json_t *types, RouxError **err)
{
    g_autoptr(RouxSchema) schema = roux_schema_from_json(types, err);
    if (!schema)
        return false;
    g_autoptr(RouxBuilder) none = roux_builder_new(schema);
    g_autoptr(RouxReader) rows = roux_reader_of_batch(roux_builder_finish(none, NULL));
    return roux_conn_load_temporary(conn, table, rows, err);
}

/* A failure while rows are being made may quote them, so only one about rights is passed on. */
static bool run(RouxConn *conn, const char *sql, RouxError **err)
{
    RouxError *error = NULL;
    if (roux_conn_execute(conn, sql, &error))
        return true;
    if (!roux_monitor_check(conn->monitor, NULL) ||
        strcasestr(roux_error_root(error)->message, "denied"))
        return roux_error_take(err, error);
    roux_error_free(error);
    roux_error_set(err, ROUX_ERROR_SQL, "the query fails");
    return roux_error_hint(err, "Run the notebook again, to see why.");
}

static bool try_query(Case *self, RouxConn *conn, RouxError **err)
{
    const char *table;
    const json_t *temporary;
    json_object_foreach (self->temporaries, table, temporary)
        if (!load_stand_in(conn, table, json_object_get(temporary, "types"), err))
            return false;
    unsigned extras = ROUX_INSPECT_RIGHTS | (self->is_own ? ROUX_INSPECT_LOGIN : 0);
    if (!roux_conn_inspect(conn, self->sql, extras, &self->now, err))
        return false;
    if (self->is_own && (!self->now.meaning || self->now.is_opaque))
        return run(conn, self->sql, err);
    if (self->now.meaning)
        return true;
    g_autofree char *probe = g_strdup_printf("SELECT * FROM (%s\n) q WHERE 1 = 0", self->sql);
    return roux_conn_execute(conn, probe, err);
}

/* On a handle of its own, as the session's may hold the real temporary tables. */
static bool ask_database(Case *self, const RouxSession *session, RouxError **err)
{
    RouxConn *conn = roux_warehouse_borrow(session->warehouse, self->connection, ROUX_ACCESS_LOOK,
                                           session->monitor, err);
    if (!conn)
        return false;
    RouxError *error = NULL;
    bool could = try_query(self, conn, &error);
    roux_warehouse_return(session->warehouse, self->connection, conn,
                          (could || error->code == ROUX_ERROR_SQL) &&
                              !json_object_size(self->temporaries));
    if (could)
        return true;
    /* Its text is part of what the role may not see. */
    g_clear_pointer(&roux_error_root(error)->sql, g_free);
    if (roux_connection_has_logins(self->connection)) {
        roux_error_hint(&error, "Leave that out of the query, or grant it to the role's user.");
        roux_error_wrap(&error, "its login to connection \"%s\"", self->connection->name);
    }
    return roux_error_take(err, error);
}

static bool stands_alone(const Case *self)
{
    return roux_options_boolean(self->record, "stands_alone", false);
}

static bool check_allowed(Case *self, const RouxSession *session, RouxError **err)
{
    if (roux_connection_has_logins(self->connection))
        return check_files(self, err) &&
               (stands_alone(self) || (ask_database(self, session, err) && check_files(self, err)));
    return (stands_alone(self) ||
            (ask_database(self, session, err) && check_reads(self, self->now.reads, err))) &&
           check_reads(self, json_object_get(self->record, "reads"), err);
}

/* Whether it would mean the same. */

static bool check_places(const Case *self, RouxError **err)
{
    const char *table;
    const json_t *file;
    json_object_foreach (self->temporaries, table, file) {
        const char *name = text_of(file, "dataset");
        const RouxDataset *dataset = name ? roux_flow_dataset(self->flow, name, NULL) : NULL;
        if (name && !(dataset && is_marked_take(file, "place", roux_access_file_mark(dataset))))
            return roux_error_set(err, ROUX_ERROR_REFUSED,
                                  "dataset \"%s\" has been declared anew since then", name);
    }
    return is_marked_take(self->record, "place", roux_access_connection_mark(self->connection)) ||
           roux_error_set(err, ROUX_ERROR_REFUSED, "connection \"%s\" leads elsewhere now",
                          self->connection->name);
}

/* A server cannot say who may read a column that is gone, and `*` would no longer ask it. */
static bool check_columns_remain(const Case *self, RouxError **err)
{
    const char *table;
    const json_t *columns;
    json_object_foreach (json_object_get(self->record, "reads"), table, columns) {
        const json_t *now = json_object_get(self->now.reads, table);
        for (size_t i = 0; i < json_array_size(columns); i++) {
            const json_t *column = json_array_get(columns, i);
            size_t n = json_array_size(now), n_tried = 0;
            while (n_tried < n && !json_equal(json_array_get(now, (i + n_tried) % n), column))
                n_tried++;
            if (n_tried == n)
                return roux_error_set(err, ROUX_ERROR_REFUSED, "\"%s\" has lost column \"%s\"",
                                      table, json_string_value(column));
        }
    }
    return true;
}

static bool check_impersonal(const Case *self, RouxError **err)
{
    const char *reason = self->now.personal;
    if (!reason)
        reason = text_of(self->record, "personal");
    if (!reason && !(self->now.meaning && text_of(self->record, "meaning")))
        reason = "the database does not tell whether every user gets the same rows";
    if (!reason)
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED, "it needs a snapshot of its own: %s", reason);
    return roux_error_hint(err, "Run the notebook, which makes one or says why it cannot.");
}

static bool check_same(const Case *self, RouxError **err)
{
    if (!check_places(self, err))
        return false;
    if (stands_alone(self))
        return true;
    if (!self->is_own && !check_impersonal(self, err))
        return false;
    if (g_strcmp0(self->now.meaning, text_of(self->record, "meaning")) != 0)
        return roux_error_set(err, ROUX_ERROR_REFUSED,
                              "the query's names now lead to other tables, views or rules");
    return !roux_connection_has_logins(self->connection) || check_columns_remain(self, err);
}

static bool check_no_secret(const json_t *record, RouxError **err)
{
    const char *variable = text_of(record, "secret");
    if (!variable)
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED, "it may not read variable \"%s\"", variable);
    return roux_error_hint(err, "It holds a URL or a value of env(), which may be secret. Use it "
                                "in a recipe, and have the cell read that.");
}

static bool open_case(Case *self, RouxError **err)
{
    const char *connection = text_of(self->record, "connection");
    self->sql = text_of(self->record, "sql");
    self->temporaries = json_object_get(self->record, "temporaries");
    if (!connection || !self->sql || !json_is_object(self->temporaries)) {
        roux_error_set(err, ROUX_ERROR_REFUSED, "there is no record of what it read");
        return roux_error_hint(err, RUN_AGAIN);
    }
    if (!(self->connection = roux_flow_connection(self->flow, connection, err)))
        return false;
    self->is_own =
        roux_connection_has_logins(self->connection) &&
        is_marked_take(self->record, "login", roux_access_login_mark(self->role, self->connection));
    return true;
}

RouxAccessVerdict roux_access_judge(RouxSession *session, const json_t *record, RouxError **why)
{
    Case self = {roux_session_flow(session), roux_warehouse_role(session->warehouse),
                 .record = record};
    g_assert(self.role);
    RouxAccessVerdict verdict = ROUX_VERDICT_DENIED;
    if (check_no_secret(record, why) && open_case(&self, why) && check_allowed(&self, session, why))
        verdict = check_same(&self, why) ? ROUX_VERDICT_SAME_ROWS : ROUX_VERDICT_OTHER_ROWS;
    if (verdict == ROUX_VERDICT_OTHER_ROWS)
        roux_error_hint(why, RUN_AGAIN);
    roux_inspection_clear(&self.now);
    return verdict;
}
