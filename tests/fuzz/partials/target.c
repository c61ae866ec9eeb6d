/* What passes between leaves. A first byte of "p" is followed by a plan. Any other chooses a query,
 * and is followed by a partial state, which stands for one leaf's answer to it. */
#include <string.h>

#include "eventstore/query/partial.h"
#include "eventstore/query/plan_wire.h"
#include "fuzz/events.h"

typedef struct {
    RouxRemoteRows rows;
    FuzzInput state;
    bool is_relayed; /* through an aggregator */
    bool has_other;  /* leaf, with a sound answer to merge it with */
} Leaves;

static RouxEventTable *own_table(bool is_empty)
{
    static RouxEventTable *tables[2];
    if (!tables[is_empty])
        tables[is_empty] = fuzz_events_table_take(
            fuzz_events_contents(FUZZ_N_EVENTS - 6, is_empty ? 0 : 6, FUZZ_N_EVENTS));
    return tables[is_empty];
}

/* What Roux has saved, it can absorb. */
static void pass_on(const GString *state, RouxEventQuery *query)
{
    g_autofree char *bytes = g_memdup2(state->str, state->len); /* which it may not keep */
    g_assert_true(roux_event_query_absorb(query, bytes, state->len, NULL));
}

static bool gather(const RouxRemoteRows *rows, const RouxEventPlan *plan, RouxEventQuery *query,
                   G_GNUC_UNUSED RouxMonitor *monitor, RouxError **err)
{
    const Leaves *leaves = (const Leaves *)rows;
    g_autoptr(RouxEventQuery) aggregator = roux_event_query_new(own_table(true), plan, NULL);
    g_autoptr(RouxEventQuery) other = roux_event_query_new(own_table(false), plan, NULL);
    g_autoptr(GString) state = g_string_new(NULL);
    if (!roux_event_query_absorb(leaves->is_relayed ? aggregator : query, leaves->state.bytes,
                                 leaves->state.length, err))
        return false;
    if (leaves->is_relayed) {
        if (!roux_event_query_save(aggregator, state, err))
            return false;
        pass_on(state, query);
    }
    if (!leaves->has_other)
        return true;
    g_assert_true(roux_event_query_save(other, g_string_truncate(state, 0), NULL));
    return roux_event_query_absorb(query, state->str, state->len, err);
}

static char *answer_from(Leaves leaves, const char *sql)
{
    const RouxEventTable *model = own_table(false);
    RouxContents *contents = roux_contents_new();
    for (size_t i = 0; i < model->n_fields; i++)
        roux_contents_add_field(contents, model->fields[i].name, model->fields[i].kinds);
    g_autoptr(RouxEventTable) table = fuzz_events_table_take(contents);
    leaves.rows.gather = gather;
    table->remote = g_memdup2(&leaves, sizeof leaves);
    table->free_remote = g_free;
    return fuzz_events_answer(table, sql);
}

/* An aggregator between a leaf and the root does not change the answer. */
static bool check_state(const char *sql, FuzzInput state)
{
    g_autofree char *direct = answer_from((Leaves){.state = state}, sql);
    if (!direct)
        return false;
    g_autofree char *relayed = answer_from((Leaves){.state = state, .is_relayed = true}, sql);
    g_assert_cmpstr(direct, ==, relayed);
    g_free(answer_from((Leaves){.state = state, .has_other = true}, sql));
    return true;
}

static bool check_plan(FuzzInput input)
{
    RouxError *error = NULL;
    g_autoptr(RouxLoadedPlan) loaded = roux_plan_load(input.bytes, input.length, &error);
    if (!loaded)
        return fuzz_refused(&error);
    g_autoptr(GString) saved = g_string_new(NULL), saved_again = g_string_new(NULL);
    g_assert_true(roux_plan_save(&loaded->plan, saved, NULL));
    g_autoptr(RouxLoadedPlan) again = roux_plan_load(saved->str, saved->len, NULL);
    g_assert_true(again && roux_plan_save(&again->plan, saved_again, NULL));
    g_assert_true(g_string_equal(saved, saved_again));

    g_autoptr(RouxEventQuery) leaf = roux_event_query_new(own_table(false), &loaded->plan, NULL);
    g_autoptr(RouxEventQuery) root = roux_event_query_new(own_table(true), &again->plan, NULL);
    g_autoptr(GString) state = g_string_new(NULL);
    if (!roux_event_query_save(leaf, state, &error))
        return fuzz_refused(&error);
    pass_on(state, root);
    return true;
}

bool fuzz_partials(FuzzInput input)
{
    if (input.length > 0 && input.bytes[0] == 'p')
        return check_plan((FuzzInput){input.bytes + 1, input.length - 1});
    const char *sql = fuzz_take_query(&input);
    return check_state(sql, input);
}
