#include "recipes/events/policy.h"

#include "base/text.h"
#include "eventstore/query/query.h"
#include "eventstore/sql/condition.h"

#define THINNED_UNTIL "thinned_until"

const char *roux_event_policy_due(const RouxEventPolicy *policy, const RouxEventTable *table,
                                  const json_t *memo, int64_t now_us)
{
    const RouxRetention *retention = &policy->retention;
    /* Rows that others have added since may be of any age. */
    bool is_as_left = g_str_equal(table->version, roux_options_text(memo, "version", ""));
    int64_t thinned_us =
        is_as_left ? roux_options_integer(memo, THINNED_UNTIL, INT64_MIN) : INT64_MIN;
    int64_t thin_us = now_us - retention->thin_after_us;
    bool needs_thinning = false;
    for (size_t i = 0; i < table->n_blocks; i++) {
        const RouxBlockInfo *block = &table->blocks[i];
        if (retention->retain_us && block->min_time < now_us - retention->retain_us)
            return "some events have expired";
        needs_thinning |= MAX(block->min_time, thinned_us) < MIN(block->max_time + 1, thin_us);
    }
    if (retention->thin_after_us && needs_thinning)
        return "some events are due to be thinned";
    return retention->max_bytes && !is_as_left ? "it may have outgrown max_size" : NULL;
}

static bool spare(void *condition, const RouxEventTable *table, size_t block, uint8_t *spared,
                  RouxError **err)
{
    return roux_event_block_match(table, block, roux_event_condition_expr(condition), spared, err);
}

static void tell(RouxMonitor *monitor, const char *verb, int64_t n_rows, const char *why)
{
    g_autofree char *count = roux_count_of(n_rows, "event", "events");
    if (n_rows)
        roux_monitor_notice(monitor, "%s %s %s", verb, count, why);
}

void roux_event_policy_tell(const RouxRetained *outcome, RouxMonitor *monitor)
{
    const char *verb = outcome->is_archived ? "archived" : "dropped";
    tell(monitor, verb, outcome->n_expired, "older than \"retain\"");
    tell(monitor, "dropped", outcome->n_thinned, "by thinning");
    tell(monitor, verb, outcome->n_evicted, "to stay within \"max_size\"");
}

bool roux_event_policy_stage(const RouxEventPolicy *policy, RouxEventWriter *writer, int64_t now_us,
                             RouxMonitor *monitor, RouxRetained *outcome, RouxError **err)
{
    RouxRetention retention = policy->retention;
    g_autoptr(RouxEventCondition) keep = NULL;
    if (policy->keep) {
        g_autoptr(RouxEventTable) table = roux_event_writer_table(writer, err);
        keep = table ? roux_event_condition_parse(policy->keep, table, NULL, now_us, monitor, err)
                     : NULL;
        if (!keep)
            return roux_error_wrap(err, "\"keep\" in option \"thin\"");
    }
    retention.now_us = now_us;
    retention.spare = keep ? spare : NULL;
    retention.data = keep;
    return roux_archive_retain(writer, &policy->archive, &retention, outcome, err);
}

bool roux_event_policy_apply(const RouxEventPolicy *policy, RouxEventWriter *writer, json_t *memo,
                             int64_t now_us, RouxMonitor *monitor, RouxError **err)
{
    RouxRetained outcome = {0};
    if (!roux_event_policy_stage(policy, writer, now_us, monitor, &outcome, err))
        return false;
    g_autoptr(RouxEventTable) left = roux_event_writer_table(writer, err);
    if (!left)
        return false;
    roux_event_policy_tell(&outcome, monitor);
    json_object_set_new(memo, THINNED_UNTIL,
                        json_integer(now_us - policy->retention.thin_after_us));
    json_object_set_new(memo, "version", json_string(left->version));
    return true;
}
