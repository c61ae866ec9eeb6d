#include "eventstore/sql/logins.h"

#include "connection/connection.h"
#include "eventstore/archive/span.h"
#include "eventstore/sql/emit.h"
#include "eventstore/sql/lower.h"
#include "sql/quote.h"

static bool refuse_subquery(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const RouxRelation *relation,
                            G_GNUC_UNUSED bool wants_all, G_GNUC_UNUSED GPtrArray *terms,
                            RouxError **err)
{
    return roux_error_set(err, ROUX_ERROR_SQL, "only running it tells");
}

static bool plan_may_reach(RouxTree *tree, const RouxRelation *relation, const GPtrArray *outputs,
                           const GPtrArray *filters)
{
    RouxLowerer lowerer = {tree, .run_subquery = refuse_subquery};
    g_autoptr(RouxError) doubt = NULL;
    const RouxEventPlan *plan = roux_lower_plan(&lowerer, relation, outputs, filters, &doubt);
    return !plan || roux_archive_is_reached(relation->table, plan->filter);
}

static bool may_reach(RouxTree *tree)
{
    const RouxRelation *root = tree->root;
    if (root->placement >= ROUX_RUNS_IN_ENGINE) {
        g_autoptr(GPtrArray) outputs = roux_relation_terms(root);
        return plan_may_reach(tree, root, outputs, NULL);
    }
    g_autoptr(RouxError) doubt = NULL;
    const RouxEmitted *emitted = roux_emit(tree, root, &doubt);
    for (size_t i = 0; emitted && i < emitted->inlets->len; i++) {
        const RouxInlet *inlet = emitted->inlets->pdata[i];
        if (plan_may_reach(tree, inlet->relation, inlet->outputs, inlet->filters))
            return true;
    }
    return !emitted;
}

static bool probe(const RouxEventHost *host, const json_t *archive, json_t *fields, RouxError **err)
{
    const RouxLender *lender = host->lender;
    const char *connection = roux_archive_text(archive, "connection");
    RouxConn *conn = lender->borrow(lender->data, connection, false, host->monitor, err);
    if (!conn)
        return false;
    g_autoptr(GString) sql = g_string_new("SELECT " ROUX_ARCHIVE_TIME);
    for (void *at = json_object_iter(fields); at; at = json_object_iter_next(fields, at)) {
        for (RouxHeld held = 0; held < (RouxHeld)ROUX_N_HELD; held++) {
            const char *column = roux_archive_column(archive, json_object_iter_key(at), held);
            if (column)
                roux_sql_append(sql, conn->dialect, ", %I", column);
        }
    }
    roux_sql_append(sql, conn->dialect, " FROM %I WHERE 1 = 0",
                    roux_archive_text(archive, "table"));
    bool may = roux_conn_execute(conn, sql->str, err);
    lender->give_back(lender->data, connection, conn, may);
    return may;
}

bool roux_tree_logins(RouxTree *tree, const RouxEventHost *host, bool checks, GString *marks,
                      RouxError **err)
{
    const RouxLender *lender = host->lender;
    const char *name;
    json_t *fields;
    json_object_foreach (tree->reads, name, fields) {
        g_autoptr(RouxError) no_event_table = NULL;
        g_autoptr(RouxEventTable) table = host->open_table(host->data, name, &no_event_table);
        const json_t *archive = table && lender->login ? roux_archive_of(table) : NULL;
        g_autofree char *login =
            archive ? lender->login(lender->data, roux_archive_text(archive, "connection")) : NULL;
        if (!login)
            continue;
        if (!marks->len && !may_reach(tree))
            return true;
        g_string_append(marks, login);
        if (checks && !probe(host, archive, fields, err))
            return roux_error_wrap(err, "the archive of \"%s\"", name);
    }
    return true;
}
