#include "notebook/viewer.h"

#include "notebook/access.h"

struct RouxViewer {
    const RouxRole *role;
    RouxSession session;
    RouxRunner *runner;
    bool is_cut_off; /* its server did not answer, and is not waited for again */
};

RouxViewer *roux_viewer_new(const RouxRunner *owner, const RouxRole *role)
{
    RouxViewer *viewer = g_new(RouxViewer, 1);
    *viewer = (RouxViewer){role, .session = {roux_warehouse_new_for_role(owner->graph->flow, role),
                                             owner->session->monitor, ROUX_ACCESS_LOOK,
                                             owner->session->now_us, .is_vetted = true}};
    memcpy(viewer->session.params, owner->session->params, sizeof viewer->session.params);
    viewer->runner = roux_runner_new(&viewer->session, owner->graph);
    return viewer;
}

void roux_viewer_free(RouxViewer *viewer)
{
    if (!viewer)
        return;
    roux_runner_free(viewer->runner);
    roux_session_clear(&viewer->session, false);
    roux_warehouse_free(viewer->session.warehouse);
    g_free(viewer);
}

static RouxAccessVerdict judge(RouxViewer *viewer, const RouxResult *result, RouxError **why)
{
    RouxAccessVerdict worst = ROUX_VERDICT_SAME_ROWS;
    json_t *all = result->statements;
    for (void *at = json_object_iter(all); at && worst != ROUX_VERDICT_DENIED;
         at = json_object_iter_next(all, at)) {
        g_autoptr(RouxError) reason = NULL;
        RouxAccessVerdict verdict =
            roux_access_judge(&viewer->session, json_object_iter_value(at), &reason);
        if (verdict > worst) {
            worst = verdict;
            g_clear_pointer(why, roux_error_free);
            *why = g_steal_pointer(&reason);
        }
    }
    return worst;
}

RouxResult *roux_viewer_load(RouxViewer *viewer, const RouxCell *cell, bool *is_outdated,
                             RouxError **err)
{
    RouxGraph *graph = viewer->runner->graph;
    g_autoptr(RouxResult) owners = roux_snapshot_load(graph, cell, NULL, is_outdated, err);
    if (!owners)
        return NULL;
    g_autoptr(RouxError) why = NULL;
    RouxAccessVerdict verdict = judge(viewer, owners, &why);
    if (verdict == ROUX_VERDICT_SAME_ROWS)
        return g_steal_pointer(&owners);
    g_autoptr(RouxResult) own =
        verdict == ROUX_VERDICT_OTHER_ROWS
            ? roux_snapshot_load(graph, cell, viewer->role, is_outdated, NULL)
            : NULL;
    if (own && judge(viewer, own, &why) == ROUX_VERDICT_SAME_ROWS)
        return g_steal_pointer(&own);
    *is_outdated = verdict == ROUX_VERDICT_OTHER_ROWS;
    if (*is_outdated)
        roux_error_hint(&why, "Run \"roux notebook run %s\" to save the role's own rows.",
                        graph->notebook->path);
    roux_error_wrap(&why, "role \"%s\" has no access to cell \"%s\"", viewer->role->name,
                    cell->name);
    why->code = ROUX_ERROR_REFUSED;
    roux_error_take(err, g_steal_pointer(&why));
    return NULL;
}

static void tell_of_failure(const RouxViewer *viewer, const RouxNode *node, RouxError *error)
{
    roux_monitor_notice(viewer->session.monitor,
                        "role \"%s\" has no snapshot of its own for cell \"%s\": %s",
                        viewer->role->name, node->cell->name, roux_error_root(error)->message);
}

bool roux_viewer_is_cut_off(const RouxViewer *viewer)
{
    return viewer->is_cut_off;
}

void roux_viewer_refresh(RouxViewer *viewer, const RouxNode *node, const RouxResult *owners,
                         json_t *changes)
{
    g_autoptr(RouxError) why = NULL;
    const RouxResult *own = NULL;
    if (!viewer->is_cut_off && judge(viewer, owners, &why) == ROUX_VERDICT_OTHER_ROWS) {
        own = roux_runner_run(viewer->runner, node);
        if (!own)
            tell_of_failure(viewer, node, roux_runner_outcome(viewer->runner, node)->error);
    } else if (why && roux_error_root(why)->code == ROUX_ERROR_CONNECTION) {
        viewer->is_cut_off = true;
        tell_of_failure(viewer, node, why);
    }
    roux_snapshot_put(changes, viewer->runner->graph, node->cell, viewer->role, own);
}
