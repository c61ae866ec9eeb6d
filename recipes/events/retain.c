#include "recipes/events/retain.h"

#include "build/lender.h"
#include "connectors/events/events.h"
#include "connectors/events/ledger.h"
#include "recipes/events/policy.h"

enum { BLOCKS_THINNED_IN_A_TURN = 16 };

static bool take_turn(const char *dir, const char *name, const RouxEventPolicy *policy,
                      int64_t now_us, RouxMonitor *monitor, RouxRetained *sum, RouxError **err)
{
    g_autoptr(RouxEventWriter) writer = roux_event_writer_open(dir, name, monitor, err);
    RouxRetained turn;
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

bool roux_events_retain(const RouxFlow *flow, const RouxDataset *dataset, int64_t now_us,
                        RouxMonitor *monitor, RouxRetained *outcome, RouxError **err)
{
    const RouxConnection *connection = dataset->connection;
    RouxEventPolicy policy;
    if (!roux_check_env_is_set(connection->declaration->options, err) ||
        !roux_dataset_check_env(dataset, err) ||
        !roux_event_policy_read(flow, roux_event_policy_home(dataset), &policy, err))
        return false;
    if (connection->settings.read_only)
        return roux_error_set(err, ROUX_ERROR_REFUSED, "the connection is read-only");
    g_autoptr(RouxWarehouse) warehouse = roux_warehouse_new(flow);
    policy.archive.lender = roux_lender_of(warehouse);
    g_autofree char *dir = roux_events_dir(&connection->settings);
    g_autoptr(RouxError) error = NULL;
    g_autoptr(RouxEventTable) table = roux_event_table_open(dir, dataset->place.name, &error);
    if (!table)
        return error->code == ROUX_ERROR_NOT_FOUND || roux_error_take(err, g_steal_pointer(&error));
    if (!roux_event_policy_due(&policy, table, NULL, now_us) &&
        roux_archive_agrees(table->state, &policy.archive))
        return true;
    g_clear_pointer(&table, roux_event_table_unref); /* or it would keep its blocks on the disk */
    policy.retention.max_thinned_blocks = BLOCKS_THINNED_IN_A_TURN;
    while (take_turn(dir, dataset->place.name, &policy, now_us, monitor, outcome, err))
        if (!outcome->is_unfinished)
            return true;
    return false;
}
