#include "connectors/leaves/scatter.h"

#include "connectors/leaves/calls.h"

enum { FAN_OUT = 4 };

/* The group that starts at a leaf. */
typedef struct {
    size_t n_leaves;
    const RouxLeafCall *call;
} Group;

typedef struct {
    const RouxScatter *scatter;
    RouxLeafCalls *calls;
    Group *groups; /* by the first leaf */
} Level;

/* An aggregator has to outlast the leaves beneath it, and then to merge. */
static int64_t timeout_ms_for(const RouxScatter *scatter, size_t n_leaves)
{
    int64_t timeout_ms = scatter->deadline_ms;
    for (size_t reach = 1; reach < n_leaves; reach *= FAN_OUT)
        timeout_ms += scatter->deadline_ms / 2;
    return timeout_ms;
}

static void ask(Level *level, size_t first, size_t n)
{
    const RouxScatter *scatter = level->scatter;
    json_t *leaves = json_array();
    for (size_t i = first; i < first + n; i++)
        json_array_append(leaves, json_array_get(scatter->leaves, i));
    g_autoptr(json_t) head = json_pack("{ss sI so}", "table", scatter->table, "deadline_ms",
                                       (json_int_t)scatter->deadline_ms, "leaves", leaves);
    const char *url = roux_options_text(json_array_get(scatter->leaves, first), "url", "");
    RouxLeafRequest request = {n > 1 ? "aggregate" : "scan", head, scatter->plan,
                               timeout_ms_for(scatter, n)};
    level->groups[first] = (Group){n, roux_leaf_calls_start(level->calls, url, request)};
}

/* Any other failure is the query's own, and would come wherever it ran. */
static bool is_fault_of_leaf(const RouxError *error)
{
    return error->code == ROUX_ERROR_CONNECTION || error->code == ROUX_ERROR_IO ||
           error->code == ROUX_ERROR_TIMEOUT;
}

/* An aggregator that fails is still asked for its own rows, as it may only have been waiting for
 * another. The next leaf takes over the rest of its group. */
static bool wait_for_groups(Level *level, RouxError **err)
{
    const RouxLeafCall *call;
    RouxRead read;
    while ((read = roux_leaf_calls_next(level->calls, &call, err)) == ROUX_READ_BATCH) {
        if (call->error && !is_fault_of_leaf(call->error))
            return roux_error_take(err, roux_error_copy(call->error));
        size_t first = 0;
        while (level->groups[first].call != call)
            first++;
        size_t n = level->groups[first].n_leaves;
        if (call->error && n > 1) {
            ask(level, first, 1);
            ask(level, first + 1, n - 1);
        }
    }
    return read == ROUX_READ_END;
}

static bool take_answer(const Level *level, size_t first, RouxEventQuery *query, RouxError **err)
{
    const RouxScatter *scatter = level->scatter;
    const RouxLeafCall *call = level->groups[first].call;
    if (call->error) {
        int64_t n_rows = roux_leaf_count(json_array_get(scatter->leaves, first), "rows");
        roux_leaf_tell_left_out(call->url, call->error->message, scatter->monitor);
        roux_event_query_miss(query, MAX(n_rows, 1));
        return true;
    }
    roux_leaf_pass_on_notices(call->answer.head, scatter->monitor);
    return roux_event_query_absorb(query, call->answer.bytes, call->answer.length, err) ||
           roux_error_wrap(err, "cannot merge the answer of leaf %s", call->url);
}

bool roux_scatter(const RouxScatter *scatter, RouxEventQuery *query, RouxError **err)
{
    size_t n = json_array_size(scatter->leaves), group_size = 1;
    while (group_size * FAN_OUT < n)
        group_size *= FAN_OUT;
    g_autoptr(RouxLeafCalls) calls = roux_leaf_calls_new(scatter->token, scatter->monitor);
    g_autofree Group *groups = g_new0(Group, n + 1);
    Level level = {scatter, calls, groups};
    for (size_t first = 0; first < n; first += group_size)
        ask(&level, first, MIN(group_size, n - first));
    if (!wait_for_groups(&level, err))
        return false;
    for (size_t first = 0; first < n; first += groups[first].n_leaves)
        if (!take_answer(&level, first, query, err))
            return false;
    return true;
}
