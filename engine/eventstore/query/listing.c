#include "eventstore/query/listing.h"

/* "The first key is no worse than that of the row to beat", as a condition. With it the scan skips
 * blocks and rows that a LIMIT would drop. */
typedef struct {
    RouxExpr value, null, within, is_null, either;
    const RouxExpr *args[3][2];
    GStringChunk *text;
} Bound;

struct RouxEventListing {
    const RouxEventPlan *plan;
    RouxScan *scan;
    RouxSorter *rows;
    RouxSortKey *order;    /* the plan's, and then the row's place in the table */
    RouxQueryStep **steps; /* data: one for each of a row's members, but NULL for its place */
    RouxDatum *row;
    Bound bound;
};

static size_t width_of(const RouxEventListing *self)
{
    return self->rows->n_keys + self->plan->n_outputs;
}

static void bind(void *data, RouxBinder *binder)
{
    RouxEventListing *self = data;
    size_t n_keys = self->rows->n_keys;
    for (size_t i = 0; i < width_of(self); i++) {
        const RouxExpr *expr = i < n_keys ? self->order[i].expr : self->plan->outputs[i - n_keys];
        self->steps[i] = expr ? roux_step_as_data(binder, roux_step_bind(binder, expr)) : NULL;
    }
}

static RouxExpr binary(RouxOp op, const RouxExpr **args, const RouxExpr *a, const RouxExpr *b)
{
    args[0] = a;
    args[1] = b;
    return (RouxExpr){.op = op, .n_args = 2, .args = args};
}

/* Only for a field, whose values compare in a condition just as they sort. */
static const RouxExpr *tighten_bound(void *data)
{
    RouxEventListing *self = data;
    const RouxDatum *bar = roux_sorter_bar(self->rows);
    const RouxSortKey *key = self->order;
    if (!bar || !bar->kind || key->expr->op != ROUX_OP_FIELD)
        return NULL;
    Bound *bound = &self->bound;
    g_string_chunk_clear(bound->text);
    bound->value.value = roux_datum_keep(*bar, bound->text);
    bound->within = binary(key->descending ? ROUX_OP_AT_LEAST : ROUX_OP_AT_MOST, bound->args[0],
                           key->expr, &bound->value);
    bound->is_null = binary(ROUX_OP_IS, bound->args[1], key->expr, &bound->null);
    bound->either = binary(ROUX_OP_OR, bound->args[2], &bound->within, &bound->is_null);
    return key->nulls_first && !g_str_equal(key->expr->name, ROUX_TIME_FIELD) ? &bound->either
                                                                              : &bound->within;
}

RouxEventListing *roux_event_listing_new(const RouxEventPlan *plan, RouxScan *scan,
                                         RouxSorter *rows)
{
    RouxEventListing *self = g_new(RouxEventListing, 1);
    rows->n_keys = plan->n_sort_keys ? plan->n_sort_keys + 1 : 0;
    size_t width = rows->n_keys + plan->n_outputs;
    *self = (RouxEventListing){plan,
                               scan,
                               rows,
                               g_new0(RouxSortKey, rows->n_keys),
                               g_new(RouxQueryStep *, width),
                               g_new0(RouxDatum, width + 1),
                               .bound.text = g_string_chunk_new(64)};
    for (size_t i = 0; i < plan->n_sort_keys; i++)
        self->order[i] = plan->sort_keys[i];
    rows->keys = self->order;
    scan->bind = bind;
    scan->find_bound = tighten_bound;
    scan->data = self;
    return self;
}

void roux_event_listing_free(RouxEventListing *self)
{
    if (!self)
        return;
    g_string_chunk_free(self->bound.text);
    g_free(self->order);
    g_free(self->steps);
    g_free(self->row);
    g_free(self);
}

static void note_sampling(RouxScan *scan)
{
    if (!scan->weights || scan->stats.is_sampled)
        return;
    roux_step_run(scan->weights, &scan->pass);
    for (size_t i = 0; i < scan->pass.n; i++)
        scan->stats.is_sampled |= scan->weights->reals[i] != 1;
}

bool roux_event_listing_add(RouxEventListing *self, RouxError **err)
{
    RouxScan *scan = self->scan;
    const RouxPass *pass = &scan->pass;
    RouxSorter *rows = self->rows;
    note_sampling(scan);
    const RouxQueryStep *first_key = rows->n_keys ? self->steps[0] : NULL;
    for (size_t k = 0; k < width_of(self); k++)
        if (self->steps[k])
            roux_step_run(self->steps[k], pass);
    for (size_t i = 0; i < pass->n && (rows->n_keys || rows->n < rows->n_wanted); i++) {
        if (first_key && roux_sorter_refuses(rows, first_key->data[i]))
            continue;
        int64_t place = (int64_t)(scan->block * ROUX_BLOCK_ROWS + roux_pass_row(pass, i));
        for (size_t k = 0; k < width_of(self); k++)
            self->row[k] = self->steps[k] ? self->steps[k]->data[i]
                                          : roux_datum_i64(ROUX_DATUM_INTEGER, place);
        if (!roux_sorter_add(rows, self->row, err))
            return false;
    }
    return true;
}
