#include "recipes/events/retain.h"

#include "build/lender.h"
#include "connectors/events/events.h"
#include "connectors/events/ledger.h"
#include "connectors/leaves/calls.h"
#include "recipes/events/policy.h"

enum { BLOCKS_THINNED_IN_A_TURN = 16 };

static bool take_turn(const char *dir, const char *name, const RouxEventPolicy *policy,
                      int64_t now_us, RouxMonitor *monitor, RouxRetained *sum, RouxError **err)
{
    g_autoptr(RouxEventWriter) writer = roux_event_writer_open(dir, name, monitor, err);
    RouxRetained turn = {0};
    if (!writer || !roux_event_policy_stage(policy, writer, now_us, monitor, &turn, err))
        return false;
    g_autoptr(json_t) state = turn.is_changed ? roux_events_state_after_ingest() : NULL;
    if (!roux_event_writer_commit(writer, state, err))
        return false;
    sum->n_expired += turn.n_expired;
    sum->n_thinned += turn.n_thinned;
    sum->n_evicted += turn.n_evicted;
    sum->is_archived = turn.is_archived;
    sum->is_unfinished = turn.is_unfinished;
    return true;
}

bool roux_events_retain_here(const char *dir, const char *name, RouxEventPolicy policy,
                             int64_t now_us, RouxMonitor *monitor, RouxRetained *outcome,
                             RouxError **err)
{
    g_autoptr(RouxError) error = NULL;
    g_autoptr(RouxEventTable) table = roux_event_table_open(dir, name, &error);
    if (!table)
        return error->code == ROUX_ERROR_NOT_FOUND || roux_error_take(err, g_steal_pointer(&error));
    if (!roux_event_policy_due(&policy, table, NULL, now_us) &&
        roux_archive_agrees(table->state, &policy.archive))
        return true;
    g_clear_pointer(&table, roux_event_table_unref); /* or it would keep its blocks on the disk */
    policy.retention.max_thinned_blocks = BLOCKS_THINNED_IN_A_TURN;
    while (take_turn(dir, name, &policy, now_us, monitor, outcome, err))
        if (!outcome->is_unfinished)
            return true;
    return false;
}

/* Each leaf may keep an equal part of max_size. */
static bool retain_on_leaves(const RouxFleet *fleet, const char *name, RouxEventPolicy policy,
                             int64_t now_us, RouxMonitor *monitor, RouxRetained *outcome,
                             RouxError **err)
{
    const RouxRetention *all = &policy.retention;
    json_int_t max_bytes = all->max_bytes ? MAX(all->max_bytes / (int64_t)fleet->n_leaves, 1) : 0;
    g_autoptr(json_t) head =
        json_pack("{ss sI sI sI sI sI ss*}", "table", name, "now_us", (json_int_t)now_us,
                  "retain_us", (json_int_t)all->retain_us, "max_bytes", max_bytes, "thin_after_us",
                  (json_int_t)all->thin_after_us, "thin_rate", (json_int_t)all->thin_rate, "keep",
                  policy.keep);
    g_autoptr(RouxLeafCalls) calls = roux_fleet_ask_live(
        fleet, (RouxLeafRequest){"retain", head, NULL, ROUX_LEAF_LONG_MS}, monitor, err);
    bool is_done = calls != NULL;
    for (size_t i = 0; calls && i < fleet->n_leaves; i++) {
        const RouxLeafCall *call = roux_leaf_calls_at(calls, i);
        roux_leaf_pass_on_notices(call->answer.head, monitor);
        outcome->n_expired += roux_leaf_count(call->answer.head, "expired");
        outcome->n_thinned += roux_leaf_count(call->answer.head, "thinned");
        outcome->n_evicted += roux_leaf_count(call->answer.head, "evicted");
        is_done = is_done && roux_leaf_call_check(call, err);
    }
    return is_done;
}

bool roux_events_retain(const RouxFlow *flow, const RouxDataset *dataset, int64_t now_us,
                        RouxMonitor *monitor, RouxRetained *outcome, RouxError **err)
{
    const RouxConnection *connection = dataset->connection;
    RouxEventPolicy policy;
    if (!roux_check_env_is_set(connection->declaration->options, err) ||
        !roux_dataset_check_env(dataset, err) ||
        !roux_event_policy_read(flow, roux_event_policy_home(dataset), &policy, err))
        return false;
    if (!roux_events_check_writable(&connection->settings, err))
        return false;
    RouxFleet fleet = roux_fleet_of(&connection->settings);
    if (fleet.n_leaves)
        return retain_on_leaves(&fleet, dataset->place.name, policy, now_us, monitor, outcome, err);
    g_autoptr(RouxWarehouse) warehouse = roux_warehouse_new(flow);
    policy.archive.lender = roux_lender_of(warehouse);
    policy.archive.is_impatient = true;
    g_autofree char *dir = roux_events_dir(&connection->settings);
    return roux_events_retain_here(dir, dataset->place.name, policy, now_us, monitor, outcome, err);
}
