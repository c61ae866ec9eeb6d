#include "eventstore/query/grouping.h"

#include "base/text.h"
#include "eventstore/query/accumulator.h"
#include "eventstore/query/groups.h"

enum { MAX_GROUPS_IN_ORDER = 65536, GROUPS_PER_CHECK = 4096 };

struct RouxGrouping {
    const RouxEventPlan *plan;
    RouxScan *scan;
    RouxBudget *budget;
    RouxGroups *groups;
    RouxTally rows;
    bool counts_rows;
    RouxAccumulator **accumulators;
    RouxSortKey *order;
    size_t group; /* whose results are being worked out */
};

static void bind(void *data, RouxBinder *binder)
{
    RouxGrouping *self = data;
    roux_groups_bind(self->groups, binder);
    for (size_t i = 0; i < self->plan->n_aggregates; i++)
        roux_accumulator_bind(self->accumulators[i], binder);
}

static RouxGrouping *make(const RouxEventPlan *plan, RouxScan *scan, RouxBudget *budget)
{
    RouxGrouping *self = g_new(RouxGrouping, 1);
    *self = (RouxGrouping){plan, scan, budget, roux_groups_new(plan, budget),
                           .accumulators = g_new(RouxAccumulator *, plan->n_aggregates)};
    for (size_t i = 0; i < plan->n_aggregates; i++) {
        self->accumulators[i] = roux_accumulator_new(&plan->aggregates[i], &self->rows, budget);
        self->counts_rows |= self->accumulators[i]->type == &roux_totals;
    }
    return self;
}

RouxGrouping *roux_grouping_new(const RouxEventPlan *plan, RouxScan *scan, RouxBudget *budget)
{
    RouxGrouping *self = make(plan, scan, budget);
    scan->bind = bind;
    scan->data = self;
    return self;
}

void roux_grouping_free(RouxGrouping *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->plan->n_aggregates; i++)
        roux_accumulator_free(self->accumulators[i]);
    roux_tally_clear(&self->rows, self->budget);
    roux_groups_free(self->groups);
    g_free(self->accumulators);
    g_free(self->order);
    g_free(self);
}

bool roux_grouping_add(RouxGrouping *self, RouxError **err)
{
    const RouxScan *scan = self->scan;
    RouxFeed feed = {&scan->pass, .groups = roux_groups_run(self->groups, &scan->pass, err)};
    if (!feed.groups)
        return false;
    feed.n_groups = roux_groups_count(self->groups);
    if (scan->weights) {
        roux_step_run(scan->weights, feed.pass);
        feed.weights = scan->weights->reals;
        feed.whole_weights = scan->whole_weights ? scan->whole_weights->words : NULL;
    }
    if (self->counts_rows && !roux_tally_add(&self->rows, &feed, NULL, self->budget, err))
        return false;
    for (size_t i = 0; i < self->plan->n_aggregates; i++)
        if (!self->accumulators[i]->type->add(self->accumulators[i], &feed, err))
            return false;
    return true;
}

bool roux_grouping_merge(RouxGrouping *self, const RouxGrouping *theirs, RouxError **err)
{
    g_autofree uint32_t *numbers = roux_groups_adopt(self->groups, theirs->groups, err);
    RouxMerge merge = {roux_groups_count(theirs->groups), roux_groups_count(self->groups), numbers,
                       self->budget};
    if (!numbers || !roux_tally_merge(&self->rows, &theirs->rows, &merge, err))
        return false;
    for (size_t i = 0; i < self->plan->n_aggregates; i++) {
        RouxAccumulator *ours = self->accumulators[i];
        ours->n_passed_over += theirs->accumulators[i]->n_passed_over;
        if (!ours->type->merge(ours, theirs->accumulators[i], &merge, err))
            return false;
    }
    return true;
}

void roux_grouping_save(const RouxGrouping *self, GString *out)
{
    size_t n_groups = roux_groups_count(self->groups);
    roux_groups_save(self->groups, out);
    roux_tally_save(&self->rows, n_groups, out);
    for (size_t i = 0; i < self->plan->n_aggregates; i++) {
        const RouxAccumulator *accumulator = self->accumulators[i];
        roux_wire_put(out, (uint64_t)accumulator->n_passed_over);
        accumulator->type->save(accumulator, n_groups, out);
    }
}

void roux_grouping_absorb(RouxGrouping *self, RouxWire *in)
{
    RouxGrouping *theirs = make(self->plan, NULL, self->budget);
    roux_groups_load(theirs->groups, in);
    size_t n_groups = roux_groups_count(theirs->groups);
    roux_tally_load(&theirs->rows, n_groups, in, self->budget);
    for (size_t i = 0; i < self->plan->n_aggregates && !in->error; i++) {
        RouxAccumulator *accumulator = theirs->accumulators[i];
        accumulator->n_passed_over =
            (int64_t)roux_wire_get(in, accumulator->aggregate->argument ? ROUX_WIRE_MAX_COUNT : 0);
        accumulator->type->load(accumulator, n_groups, in);
    }
    if (!in->error)
        roux_grouping_merge(self, theirs, &in->error);
    roux_grouping_free(theirs);
}

/* Results */

static RouxDatum evaluate(void *data, const RouxExpr *expr)
{
    RouxGrouping *self = data;
    RouxScalars *scalars = &self->scan->scalars;
    if (expr->op == ROUX_OP_CONSTANT)
        return expr->value;
    if (expr->op == ROUX_OP_KEY)
        return roux_groups_key(self->groups, self->group, expr->index);
    if (expr->op == ROUX_OP_AGGREGATE) {
        const RouxAccumulator *accumulator = self->accumulators[expr->index];
        return accumulator->type->result(accumulator, self->group, scalars);
    }
    return roux_scalar_evaluate(scalars, expr, evaluate, data);
}

static bool offer_group(RouxGrouping *self, size_t group, RouxSorter *rows, RouxDatum *row,
                        RouxError **err)
{
    const RouxEventPlan *plan = self->plan;
    self->group = group;
    if (plan->having) {
        RouxDatum truth = roux_scalar_truth(evaluate(self, plan->having));
        if (truth.kind == ROUX_DATUM_FAULT || !truth.i64)
            return truth.kind != ROUX_DATUM_FAULT || roux_scalar_raise(truth, err);
    }
    for (size_t i = 0; i < rows->n_keys; i++) {
        row[i] = i < plan->n_sort_keys
                     ? evaluate(self, plan->sort_keys[i].expr)
                     : roux_groups_key(self->groups, group, i - plan->n_sort_keys);
        if (i == 0 && roux_sorter_refuses(rows, row[0]))
            return true;
    }
    for (size_t i = 0; i < plan->n_outputs; i++)
        row[rows->n_keys + i] = evaluate(self, plan->outputs[i]);
    return roux_sorter_add(rows, row, err);
}

static void tell_of_strays(const RouxGrouping *self, const RouxAccumulator *accumulator)
{
    const RouxExpr *argument = accumulator->aggregate->argument;
    g_autofree char *count = roux_count_text(accumulator->n_passed_over);
    g_autofree char *field = argument->op == ROUX_OP_FIELD
                                 ? g_strdup_printf(" of \"%s\"", argument->name)
                                 : g_strdup("");
    bool is_one = accumulator->n_passed_over == 1;
    roux_monitor_notice(self->scan->monitor, "%s value%s%s %s, and left out of an aggregate", count,
                        is_one ? "" : "s", field, is_one ? "is not a number" : "are not numbers");
}

/* Ties go by the keys, so that the order does not depend on how the work was shared. */
static void choose_order(RouxGrouping *self, RouxSorter *rows)
{
    const RouxEventPlan *plan = self->plan;
    bool is_ordered = plan->n_sort_keys || rows->n_wanted != SIZE_MAX ||
                      roux_groups_count(self->groups) <= MAX_GROUPS_IN_ORDER;
    rows->n_keys = is_ordered ? plan->n_sort_keys + plan->n_keys : 0;
    rows->keys = self->order = g_new(RouxSortKey, rows->n_keys);
    for (size_t i = 0; i < rows->n_keys; i++)
        self->order[i] =
            i < plan->n_sort_keys ? plan->sort_keys[i] : (RouxSortKey){.nulls_first = true};
}

bool roux_grouping_finish(RouxGrouping *self, RouxSorter *rows, RouxError **err)
{
    size_t n_groups = roux_groups_count(self->groups);
    for (size_t i = 0; i < self->plan->n_aggregates; i++) {
        RouxAccumulator *accumulator = self->accumulators[i];
        if (accumulator->type->finish && !accumulator->type->finish(accumulator, n_groups, err))
            return false;
        if (accumulator->n_passed_over)
            tell_of_strays(self, accumulator);
    }
    choose_order(self, rows);
    g_autofree RouxDatum *row = g_new0(RouxDatum, rows->n_keys + rows->n_outputs + 1);
    for (size_t group = 0; group < n_groups; group++) {
        if (group % GROUPS_PER_CHECK == 0) {
            roux_scalars_reset(&self->scan->scalars);
            if (!roux_monitor_check(self->scan->monitor, err))
                return false;
        }
        if (!offer_group(self, group, rows, row, err))
            return false;
    }
    return true;
}
