/* Choosing a statement's connection, and replacing its dataset names and parameters. */
#include <string.h>

#include "base/text.h"
#include "base/value.h"
#include "build/guard.h"
#include "flow/scan.h"
#include "sql/guess.h"
#include "sql/quote.h"
#include "sql/reserved.h"

typedef struct {
    RouxSession *session;
    const RouxQuery *query;
    const RouxStatement *statement;
    RouxBinding binding;
    RouxBound *bound;
    const RouxDialect *dialect;
} Binder;

static bool fail_at(const RouxQuery *query, long offset, RouxError **err)
{
    RouxSource sql = query->sql;
    roux_error_sql(err, sql.text, offset);
    if (sql.line)
        roux_error_at(err, sql.file, sql.line - 1 + roux_line_at(sql.text, (size_t)MAX(offset, 0)));
    return false;
}

static const RouxConnection *fallback_connection(const RouxSession *session, const RouxQuery *query,
                                                 RouxError **err)
{
    const RouxFlow *flow = roux_session_flow(session);
    if (query->connection)
        return roux_flow_connection(flow, query->connection, err);
    const RouxDataset *output = session->recipe ? session->recipe->outputs->pdata[0] : NULL;
    return roux_flow_sql_connection(flow, output ? output->connection : NULL);
}

GPtrArray *roux_session_scan(RouxSession *session, const RouxQuery *query, RouxError **err)
{
    const RouxConnection *fallback = fallback_connection(session, query, err);
    if (!fallback)
        return NULL;
    RouxError *error = NULL;
    GPtrArray *statements =
        roux_flow_scan(roux_session_flow(session), fallback, query->sql.text, &error);
    if (!statements) {
        fail_at(query, error->sql_offset, &error);
        roux_error_take(err, error);
    }
    return statements;
}

static const RouxConnection *choose_connection(const Binder *binder, RouxError **err)
{
    const GArray *tables = binder->statement->tables;
    const RouxDataset *first = NULL;
    for (size_t i = 0; i < tables->len; i++) {
        const RouxTableRef *table = &g_array_index(tables, RouxTableRef, i);
        const RouxDataset *dataset = roux_flow_dataset_at(binder->bound->flow, table);
        if (!dataset || !roux_connection_has_sql(dataset->connection))
            continue;
        first = first ? first : dataset;
        if (dataset->connection != first->connection) {
            roux_error_set(err, ROUX_ERROR_SQL,
                           "\"%s\" is on connection \"%s\" and \"%s\" on \"%s\", but a query runs "
                           "in one database",
                           first->name, first->connection->name, dataset->name,
                           dataset->connection->name);
            roux_error_hint(err, "Copy one of them across first, with recipe.sync.");
            fail_at(binder->query, (long)table->span.start, err);
            return NULL;
        }
    }
    return first ? first->connection : fallback_connection(binder->session, binder->query, err);
}

/* A database is not made only to be found empty. On "default", though, a name that is no dataset is
 * more likely a slip than the URL is. */
static RouxAccess access_for(const Binder *binder)
{
    const GArray *tables = binder->statement->tables;
    bool is_default = g_str_equal(binder->bound->connection->name, "default");
    for (size_t i = 0; i < tables->len; i++) {
        const RouxTableRef *table = &g_array_index(tables, RouxTableRef, i);
        const RouxDataset *dataset = roux_flow_dataset_at(binder->bound->flow, table);
        if (!table->written &&
            (dataset ? roux_connection_has_sql(dataset->connection) : !is_default))
            return ROUX_ACCESS_LOOK;
    }
    return binder->session->access;
}

/* A bare name is kept wherever it can only mean the right table: it reads best, and a view that
 * holds it moves with its database. */
static const char *schema_for(const Binder *binder, const RouxDataset *dataset, const char *table)
{
    const char *configured = dataset->connection->settings.schema;
    g_autofree char *folded = g_ascii_strdown(table, -1);
    bool captured =
        g_ptr_array_find_with_equal_func(binder->statement->ctes, folded, g_str_equal, NULL) ||
        roux_catalog_may_hide(binder->dialect, dataset);
    if (roux_session_is_scratch(binder->session, table) ||
        (!captured && !(configured && dataset->producer)))
        return NULL;
    const char *schema = binder->bound->conn ? binder->bound->conn->default_schema : configured;
    return schema || !captured ? schema : binder->dialect->own_schema;
}

char *roux_file_table(const RouxDialect *dialect, const RouxDataset *file)
{
    g_autofree char *prefixed = g_strconcat("_roux_file_", file->name, NULL);
    return roux_name_with_hash(prefixed, prefixed, dialect->max_name_bytes);
}

static bool name_file(const Binder *binder, const RouxDataset *file, const RouxTableRef *table,
                      GString *sql, RouxError **err)
{
    RouxBound *bound = binder->bound;
    if (table->written) {
        roux_error_set(err, ROUX_ERROR_SQL, "\"%s\" is a file, which SQL cannot change",
                       file->name);
        return fail_at(binder->query, (long)table->span.start, err);
    }
    g_autofree char *name = roux_file_table(binder->dialect, file);
    roux_sql_name(sql, binder->dialect, bound->conn ? name : file->name);
    bound->file = bound->file ? bound->file : file;
    return !bound->conn ||
           roux_session_load_file(binder->session, bound->connection, file, name, err);
}

static bool bind_table(const Binder *binder, const RouxTableRef *table, RouxError **err)
{
    RouxSession *session = binder->session;
    const RouxDataset *dataset = roux_flow_dataset_at(binder->bound->flow, table);
    if (roux_session_is_scratch(session, table->name))
        return true;
    if (!dataset) {
        if (binder->binding == ROUX_BIND_WATCHED)
            roux_fingerprint_note_unwatched(
                session->fingerprint, "it reads table %s, which is not a dataset", table->name);
        if (!table->qualified)
            g_ptr_array_add(binder->bound->other_tables, g_strdup(table->name));
        return true;
    }
    RouxPlace place;
    if ((!table->written && !roux_session_check_dataset(session, dataset, err)) ||
        !roux_session_locate(session, dataset, &place, err))
        return fail_at(binder->query, (long)table->span.start, err);

    g_autoptr(GString) sql = g_string_new(NULL);
    g_autofree char *own_name = roux_sql_format(binder->dialect, "%I", dataset->name);
    if (roux_connection_has_sql(dataset->connection))
        roux_sql_table(sql, binder->dialect,
                       place.schema ? place.schema : schema_for(binder, dataset, place.name),
                       place.name);
    else if (!name_file(binder, dataset, table, sql, err))
        return false;
    if (table->can_alias && !g_str_equal(sql->str, own_name))
        g_string_append_printf(sql, " AS %s", own_name);
    roux_rewrite_replace(binder->bound->rewrite, table->span, sql->str);
    return true;
}

static bool find_parameter(const Binder *binder, const char *name, RouxValue *value,
                           RouxError **err)
{
    const RouxQuery *query = binder->query;
    for (size_t i = 0; i < query->n_params; i++) {
        if (g_str_equal(query->params[i].name, name)) {
            *value = query->params[i].value;
            return true;
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(binder->session->params); i++) {
        if (g_strcmp0(binder->session->params[i].name, name) == 0) {
            *value = binder->session->params[i].value;
            binder->session->params_were_read |= !binder->session->is_checking;
            return true;
        }
    }
    if (g_str_equal(name, "today") && !roux_flow_variable(binder->bound->flow, name, NULL)) {
        roux_fingerprint_note_variable(binder->session->fingerprint, name, NULL);
        *value = roux_session_today(binder->session);
        return true;
    }
    const json_t *variable = roux_session_variable(binder->session, name, err);
    if (!variable)
        return false;
    if (roux_value_from_json(variable, value))
        return true;
    roux_error_set(err, ROUX_ERROR_SQL, "the variable is a table, not a single value");
    return roux_error_hint(err, "Write its items into the SQL with executor:format and %%L.");
}

static bool bind_parameter(const Binder *binder, const RouxParamRef *parameter, RouxError **err)
{
    g_autoptr(GString) literal = g_string_new(NULL);
    RouxValue value;
    if (!find_parameter(binder, parameter->name, &value, err) ||
        !roux_sql_value(literal, binder->dialect, &value, err)) {
        roux_error_wrap(err, "parameter :%s", parameter->name);
        return fail_at(binder->query, (long)parameter->span.start, err);
    }
    roux_rewrite_replace(binder->bound->rewrite, parameter->span, literal->str);
    return true;
}

static bool bind_call(const Binder *binder, const RouxCallRef *call, RouxError **err)
{
    RouxBound *bound = binder->bound;
    const RouxUdf *udf = roux_flow_udf_at(bound->flow, call);
    if (!udf)
        return true;
    if (!roux_bound_check_call(bound, call, udf, err))
        return fail_at(binder->query, (long)call->span.start, err);
    bound->udf = bound->udf ? bound->udf : udf;
    size_t start = call->span.start;
    if (roux_sql_is_reserved(udf->name) && g_ascii_isalpha(bound->user_sql[start])) {
        g_autofree char *quoted = roux_sql_format(&roux_standard_dialect, "%I", udf->name);
        roux_rewrite_replace(bound->rewrite, (RouxSpan){start, start + strlen(udf->name)}, quoted);
    }
    return binder->binding == ROUX_BIND_FOR_SHOW || roux_session_use_udf(binder->session, udf, err);
}

/* Without the values of its parameters, and once however often it runs. */
static void log_statement(GString *log, const char *sql, RouxSpan span)
{
    enum { MAX_LOG_BYTES = 16 << 10 };
    if (log->len > MAX_LOG_BYTES)
        return;
    g_autofree char *text = g_strndup(sql + span.start, MIN(span.end - span.start, MAX_LOG_BYTES));
    if (!strstr(log->str, text))
        g_string_append_printf(log, "%s%s%s", log->len ? ";\n" : "", text,
                               strlen(text) < span.end - span.start ? " ..." : "");
}

static bool bind(Binder *binder, RouxError **err)
{
    RouxSession *session = binder->session;
    RouxBound *bound = binder->bound;
    const RouxStatement *statement = binder->statement;
    bound->connection = choose_connection(binder, err);
    if (!bound->connection || !roux_guard_check_names(session, bound, statement, err))
        return false;
    for (size_t i = 0; i < statement->calls->len; i++)
        if (!bind_call(binder, &g_array_index(statement->calls, RouxCallRef, i), err))
            return false;
    if (binder->binding != ROUX_BIND_FOR_SHOW) {
        bound->conn = roux_session_conn(session, bound->connection, access_for(binder), err);
        if (!bound->conn)
            return false;
    }
    binder->dialect =
        bound->conn ? bound->conn->dialect : roux_connection_dialect(bound->connection);
    for (size_t i = 0; i < statement->params->len; i++)
        if (!bind_parameter(binder, &g_array_index(statement->params, RouxParamRef, i), err))
            return false;
    for (size_t i = 0; i < statement->tables->len; i++)
        if (!bind_table(binder, &g_array_index(statement->tables, RouxTableRef, i), err))
            return false;
    if (binder->binding == ROUX_BIND_WATCHED && roux_sql_reads_clock(bound->user_sql))
        roux_session_today(session);
    if (bound->conn && !statement->is_query)
        session->stages_in_doubt = true;
    if (session->sql_log && !session->is_checking)
        log_statement(session->sql_log, bound->user_sql, statement->span);
    bound->text = roux_rewrite_text(bound->rewrite);
    return roux_guard_check_bound(session, bound, err);
}

const RouxStatement *roux_only_statement(const GPtrArray *statements, const RouxQuery *query,
                                         RouxError **err)
{
    if (statements->len == 1)
        return statements->pdata[0];
    roux_error_set(err, ROUX_ERROR_SQL, "the SQL holds %u statements, where one is needed",
                   statements->len);
    if (statements->len)
        roux_error_hint(err, "Join them with WITH, or give each its own recipe or call.");
    const RouxStatement *second = statements->len ? statements->pdata[1] : NULL;
    fail_at(query, second ? (long)second->span.start : -1, err);
    return NULL;
}

RouxBound *roux_session_bind(RouxSession *session, const RouxQuery *query,
                             const RouxStatement *statement, RouxBinding binding, RouxError **err)
{
    g_autoptr(GPtrArray) statements = statement ? NULL : roux_session_scan(session, query, err);
    if (statements)
        statement = roux_only_statement(statements, query, err);
    if (!statement)
        return NULL;
    g_autoptr(RouxBound) bound = g_new(RouxBound, 1);
    *bound = (RouxBound){
        .is_query = statement->is_query,
        .is_guarded = roux_guarded_role(session) != NULL,
        .user_sql = g_strdup(query->sql.text),
        .user_file = g_strdup(query->sql.file),
        .user_line = query->sql.line,
        .other_tables = g_ptr_array_new_with_free_func(g_free),
        .flow = roux_session_flow(session),
    };
    bound->rewrite = roux_rewrite_new(bound->user_sql, statement->span);
    Binder binder = {session, query, statement, binding, bound, NULL};
    return bind(&binder, err) ? g_steal_pointer(&bound) : NULL;
}
