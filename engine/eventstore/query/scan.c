#include "eventstore/query/scan.h"

#include "eventstore/query/kernels.h"
#include "eventstore/query/zone.h"

/* One condition, bound to the block. */
typedef struct {
    RouxQueryStep *step; /* codes, truths or data */
    /* Of codes: those that pass, if they are not just a range. */
    uint8_t *passes;
    uint32_t first, n_passing;
} Test;

static void add_conditions(GPtrArray *conditions, const RouxExpr *filter)
{
    if (filter->op != ROUX_OP_AND)
        g_ptr_array_add(conditions, (RouxExpr *)filter);
    for (size_t i = 0; filter->op == ROUX_OP_AND && i < filter->n_args; i++)
        add_conditions(conditions, filter->args[i]);
}

RouxScan *roux_scan_new(const RouxEventTable *table, const RouxExpr *filter, RouxMonitor *monitor)
{
    RouxScan *scan = g_new0(RouxScan, 1);
    scan->table = table;
    scan->monitor = monitor;
    scan->conditions = g_ptr_array_new();
    scan->damage = g_ptr_array_new_with_free_func(g_free);
    scan->scalars = roux_scalars_new();
    scan->scalars.monitor = monitor;
    scan->pass.scalars = &scan->scalars;
    scan->binder = roux_binder_new(&scan->scalars);
    if (filter)
        add_conditions(scan->conditions, filter);
    scan->tests = g_array_new(false, false, sizeof(Test));
    return scan;
}

void roux_scan_free(RouxScan *scan)
{
    if (!scan)
        return;
    g_array_unref(scan->tests);
    roux_binder_free(scan->binder);
    roux_scalars_clear(&scan->scalars);
    g_ptr_array_unref(scan->damage);
    g_ptr_array_unref(scan->conditions);
    g_free(scan);
}

static size_t count_conditions(const RouxScan *scan)
{
    return scan->conditions->len + (scan->bound != NULL);
}

static const RouxExpr *condition_at(const RouxScan *scan, size_t index)
{
    return index < scan->conditions->len ? scan->conditions->pdata[index] : scan->bound;
}

static bool is_ruled_out(const RouxScan *scan, const RouxZone *zone)
{
    for (size_t i = 0; i < count_conditions(scan); i++)
        if (roux_zone_judge(zone, condition_at(scan, i)) == ROUX_HOLDS_NEVER)
            return true;
    return false;
}

bool roux_scan_skips(RouxScan *scan, size_t block)
{
    bool skips = is_ruled_out(scan, &(RouxZone){&scan->scalars, &scan->table->blocks[block], NULL});
    scan->stats.blocks_skipped += skips;
    return skips;
}

/* Tests */

/* These two are false if no row can pass. */
static bool bind_table_test(RouxBinder *binder, RouxQueryStep *step, Test *test)
{
    *test = (Test){step->coder, .passes = roux_binder_alloc(binder, step->coder->n_codes, 1)};
    uint32_t last = 0;
    for (uint32_t code = 0; code < step->coder->n_codes; code++) {
        RouxDatum truth = roux_scalar_truth(step->table[code]);
        if (truth.kind == ROUX_DATUM_FAULT) {
            *test = (Test){.step = roux_step_as_data(binder, step)};
            return true;
        }
        test->passes[code] = (uint8_t)truth.i64;
        if (truth.i64) {
            test->first = test->n_passing++ ? test->first : code;
            last = code;
        }
    }
    if (last - test->first + 1 == test->n_passing)
        test->passes = NULL;
    return test->n_passing > 0;
}

static bool bind_test(RouxBinder *binder, const RouxExpr *condition, Test *test)
{
    RouxQueryStep *step = roux_step_bind(binder, condition);
    if (step->form == ROUX_FORM_TABLE)
        return bind_table_test(binder, step, test);
    if (step->tested) {
        *test = (Test){step->tested, NULL, step->first_true, step->n_true};
        return step->n_true > 0;
    }
    RouxQueryStep *truths = roux_step_as_truths(binder, step);
    *test = (Test){.step = truths ? truths : roux_step_as_data(binder, step)};
    return !truths || truths->max > 0;
}

static bool select_rows(const Test *test, const RouxPass *pass, uint16_t *chosen, size_t *n,
                        RouxError **err)
{
    RouxQueryStep *step = test->step;
    roux_step_run(step, pass);
    *n = 0;
    if (test->passes)
        roux_kernel_select_codes(pass->n, step->codes, test->passes, chosen, n);
    else if (step->codes)
        roux_kernel_select_range(pass->n, step->codes, test->first, test->n_passing, chosen, n);
    else if (!step->data)
        roux_kernel_select_words(pass->n, step->words, step->valid, chosen, n);
    for (size_t i = 0; step->data && i < pass->n; i++) {
        RouxDatum truth = roux_scalar_truth(step->data[i]);
        if (truth.kind == ROUX_DATUM_FAULT)
            return roux_scalar_raise(truth, err);
        chosen[*n] = (uint16_t)i;
        *n += (size_t)truth.i64;
    }
    return true;
}

/* Each test sees only the rows that have passed those before it. */
static bool filter_chunk(RouxScan *scan, RouxError **err)
{
    RouxPass *pass = &scan->pass;
    for (size_t t = 0; t < scan->tests->len && pass->n; t++) {
        uint16_t *among = scan->among;
        size_t n;
        if (!select_rows(&g_array_index(scan->tests, Test, t), pass,
                         pass->rows ? among : scan->rows, &n, err))
            return false;
        if (n == pass->n)
            continue;
        for (size_t i = 0; pass->rows && i < n; i++)
            scan->rows[i] = scan->rows[among[i]];
        *pass = (RouxPass){pass->chunk, n, scan->rows, pass->serial + 1, pass->scalars};
    }
    return true;
}

/* Blocks */

/* No row of the block has been given out yet, so an answer never has part of one. */
static void leave_out_take(RouxScan *scan, RouxError *error)
{
    g_autofree char *name = roux_event_table_block_name(scan->table, scan->block);
    g_ptr_array_add(scan->damage, g_strdup_printf("%s is damaged: %s", name, error->message));
    scan->stats.rows_lost += scan->table->blocks[scan->block].n_rows;
    scan->stats.rows_scanned -= (int64_t)scan->next_row;
    scan->n_rows = scan->next_row = 0;
    roux_error_free(error);
}

/* False if there is nothing in it, or on failure. */
static bool open_block(RouxScan *scan, RouxError **err)
{
    RouxZone zone = {&scan->scalars, &scan->table->blocks[scan->block],
                     roux_event_table_block(scan->table, scan->block, err)};
    if (!zone.block || is_ruled_out(scan, &zone))
        return false;
    roux_binder_start(scan->binder, zone.block);
    g_array_set_size(scan->tests, 0);
    bool can_pass = true;
    for (size_t i = 0; can_pass && i < count_conditions(scan); i++) {
        if (roux_zone_judge(&zone, condition_at(scan, i)) == ROUX_HOLDS_ALWAYS)
            continue;
        Test test;
        can_pass = bind_test(scan->binder, condition_at(scan, i), &test);
        g_array_append_val(scan->tests, test);
    }
    return roux_binder_check(scan->binder, err) && can_pass;
}

static bool enter_block(RouxScan *scan, RouxError **err)
{
    scan->block = *scan->blocks++;
    scan->n_blocks--;
    scan->n_rows = scan->next_row = 0;
    scan->is_bound = false;
    scan->bound = scan->find_bound ? scan->find_bound(scan->data) : NULL;
    if (!roux_monitor_check(scan->monitor, err))
        return false;
    RouxError *error = NULL;
    if (roux_scan_skips(scan, scan->block))
        return true;
    if (open_block(scan, &error)) {
        scan->n_rows = scan->table->blocks[scan->block].n_rows;
        scan->stats.blocks_scanned++;
    } else if (!error) {
        scan->stats.blocks_skipped++;
    } else if (error->code == ROUX_ERROR_DATA) {
        leave_out_take(scan, error);
    } else {
        return roux_error_take(err, error);
    }
    return true;
}

static void bind_weights(RouxScan *scan)
{
    static const RouxExpr rate = {.op = ROUX_OP_FIELD, .name = ROUX_RATE_FIELD};
    static const RouxExpr one = {.op = ROUX_OP_CONSTANT, .value = {ROUX_DATUM_INTEGER, .i64 = 1}};
    static const RouxExpr *const parts[] = {&rate, &one};
    static const RouxExpr weight = {
        .op = ROUX_OP_COALESCE, .n_args = 2, .args = (const RouxExpr **)parts};
    RouxQueryStep *step =
        scan->table->blocks[scan->block].is_sampled ? roux_step_bind(scan->binder, &weight) : NULL;
    scan->whole_weights = step ? roux_step_as_integers(scan->binder, step) : NULL;
    scan->weights =
        step ? roux_step_as_doubles(scan->binder, scan->whole_weights ? scan->whole_weights : step)
             : NULL;
}

/* False if a column that the owner needs is damaged. */
static bool bind_owner(RouxScan *scan)
{
    scan->is_bound = true;
    bind_weights(scan);
    if (scan->bind)
        scan->bind(scan->data, scan->binder);
    RouxError *error = NULL;
    if (roux_binder_check(scan->binder, &error))
        return true;
    scan->stats.blocks_scanned--;
    leave_out_take(scan, error);
    return false;
}

/* The first bound need not wait for the next block. It came from this one's rows, so the columns
 * that it and the conditions read have been found intact. */
static void adopt_first_bound(RouxScan *scan)
{
    if (scan->bound || !scan->find_bound || !(scan->bound = scan->find_bound(scan->data)))
        return;
    scan->is_bound = false;
    if (!open_block(scan, NULL))
        scan->n_rows = scan->next_row;
}

RouxRead roux_scan_next(RouxScan *scan, RouxError **err)
{
    RouxPass *pass = &scan->pass;
    if (scan->next_row < scan->n_rows)
        adopt_first_bound(scan);
    while (scan->next_row < scan->n_rows || scan->n_blocks) {
        if (scan->next_row == scan->n_rows) {
            if (!enter_block(scan, err))
                return ROUX_READ_FAILED;
            continue;
        }
        *pass = (RouxPass){scan->next_row / ROUX_CHUNK_ROWS,
                           MIN(scan->n_rows - scan->next_row, ROUX_CHUNK_ROWS), NULL,
                           pass->serial + 1, pass->scalars};
        scan->next_row += pass->n;
        scan->stats.rows_scanned += (int64_t)pass->n;
        if (!filter_chunk(scan, err))
            return ROUX_READ_FAILED;
        if (pass->n && (scan->is_bound || bind_owner(scan))) {
            scan->stats.rows_matched += (int64_t)pass->n;
            return ROUX_READ_BATCH;
        }
    }
    return ROUX_READ_END;
}

bool roux_event_block_match(const RouxEventTable *table, size_t block, const RouxExpr *condition,
                            uint8_t *matches, RouxError **err)
{
    g_autoptr(RouxScan) scan = roux_scan_new(table, condition, NULL);
    scan->blocks = &block;
    scan->n_blocks = 1;
    RouxRead read;
    while ((read = roux_scan_next(scan, err)) == ROUX_READ_BATCH)
        for (size_t i = 0; i < scan->pass.n; i++)
            matches[roux_pass_row(&scan->pass, i)] = 1;
    return read == ROUX_READ_END &&
           (scan->damage->len == 0 ||
            roux_error_set(err, ROUX_ERROR_DATA, "%s", (const char *)scan->damage->pdata[0]));
}
