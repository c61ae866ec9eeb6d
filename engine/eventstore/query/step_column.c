#include "eventstore/query/binder.h"

/* A column, and the chunk of it that was decoded last. Several passes may pick from one chunk. */
typedef struct {
    const RouxColumnView *view;
    size_t chunk;
    void *whole, *picked;
    uint8_t *whole_valid, *picked_valid;
} Column;

#define PICK(type, pass, from, to)                                                                 \
    for (size_t i = 0; i < (pass)->n; i++)                                                         \
    ((type *)(to))[i] = ((const type *)(from))[(pass)->rows[i]]

static void run_codes(RouxQueryStep *step, const RouxPass *pass)
{
    Column *column = step->state;
    if (column->chunk != pass->chunk)
        roux_view_codes(column->view, column->chunk = pass->chunk, column->whole);
    if (pass->rows)
        PICK(uint32_t, pass, column->whole, column->picked);
    step->codes = pass->rows ? column->picked : column->whole;
}

static void run_words(RouxQueryStep *step, const RouxPass *pass)
{
    Column *column = step->state;
    if (column->chunk != pass->chunk)
        roux_view_words(column->view, column->chunk = pass->chunk, column->whole,
                        column->whole_valid);
    if (pass->rows)
        PICK(int64_t, pass, column->whole, column->picked);
    if (pass->rows && step->valid)
        PICK(uint8_t, pass, column->whole_valid, column->picked_valid);
    step->words = pass->rows ? column->picked : column->whole;
    if (step->valid)
        step->valid = pass->rows ? column->picked_valid : column->whole_valid;
}

static RouxQueryStep *read_column(RouxBinder *binder, const RouxColumnView *view, RouxForm form)
{
    bool is_coded = form == ROUX_FORM_CODES;
    RouxQueryStep *step = roux_step_new(binder, form, is_coded ? run_codes : run_words, NULL, 0);
    Column *column = step->state = roux_binder_alloc(binder, 1, sizeof *column);
    *column = (Column){view, SIZE_MAX, is_coded ? (void *)step->codes : step->words,
                       .picked = roux_binder_alloc(binder, ROUX_CHUNK_ROWS,
                                                   is_coded ? sizeof(uint32_t) : sizeof(int64_t))};
    if (is_coded) {
        step->n_codes = view->n_codes + view->has_gaps;
    } else if (view->has_gaps) {
        column->picked_valid = roux_step_allow_nulls(binder, step);
        column->whole_valid = roux_step_allow_nulls(binder, step);
    }
    return step;
}

static void run_stepped(RouxQueryStep *step, const RouxPass *pass)
{
    const RouxColumnView *view = step->state;
    roux_kernel_scale(pass->n, step->args[0]->codes, view->base, view->step, step->words);
    if (step->valid)
        roux_kernel_is_below(pass->n, step->args[0]->codes, view->n_codes, step->valid);
}

static void run_scaled(RouxQueryStep *step, const RouxPass *pass)
{
    const RouxQueryStep *whole = step->args[0];
    const RouxColumnView *view = whole->state;
    bool is_small = whole->min > -(INT64_C(1) << 51) && whole->max < INT64_C(1) << 51;
    roux_kernel_to_doubles(pass->n, whole->words, is_small, view->divisor, step->reals);
}

static RouxQueryStep *read_stepped(RouxBinder *binder, RouxColumnView *view)
{
    RouxQueryStep *coder = read_column(binder, view, ROUX_FORM_CODES);
    RouxQueryStep *whole = roux_step_new(binder, ROUX_FORM_INTEGERS, run_stepped, &coder, 1);
    whole->state = view;
    whole->coder = coder;
    if (view->has_gaps)
        roux_step_allow_nulls(binder, whole);
    uint64_t stride = view->step ? (uint64_t)view->step : 1;
    int64_t max = (int64_t)((uint64_t)view->base + (view->n_codes - 1) * stride);
    roux_step_set_range(whole, view->column->kind, view->base, max, stride);
    if (view->column->kind != ROUX_DATUM_DOUBLE)
        return whole;
    RouxQueryStep *real = roux_step_new(binder, ROUX_FORM_DOUBLES, run_scaled, &whole, 1);
    real->valid = whole->valid;
    return real;
}

static RouxQueryStep *bind_column(RouxBinder *binder, const RouxBlockColumn *column)
{
    if (binder->n_views_used == binder->views->len)
        g_ptr_array_add(binder->views, roux_view_new());
    RouxColumnView *view = binder->views->pdata[binder->n_views_used++];
    if (binder->damage || !roux_view_open(view, binder->block, column, &binder->damage))
        return roux_step_constant(binder, (RouxDatum){0});
    if (view->layout == ROUX_LAYOUT_STEPPED)
        return read_stepped(binder, view);
    if (view->layout == ROUX_LAYOUT_LISTED) {
        RouxQueryStep *listed =
            roux_step_table(binder, read_column(binder, view, ROUX_FORM_CODES), view->dictionary);
        listed->kind = column->kind == ROUX_DATUM_TEXT ? column->kind : listed->kind;
        return listed;
    }
    if (column->kind == ROUX_DATUM_DOUBLE)
        return read_column(binder, view, ROUX_FORM_DOUBLES);
    return roux_step_set_range(read_column(binder, view, ROUX_FORM_INTEGERS), column->kind,
                               column->min.i64, column->max.i64, 1);
}

/* A field of several kinds is the first of its columns to have a value. */
static RouxQueryStep *bind_field(RouxBinder *binder, const char *name)
{
    size_t n = 0;
    const RouxBlockColumn *columns = roux_block_field(binder->block, name, &n);
    if (!columns)
        return roux_step_constant(binder, (RouxDatum){0});
    RouxQueryStep **parts = roux_binder_alloc(binder, n, sizeof(RouxQueryStep *));
    for (size_t i = 0; i < n; i++)
        parts[i] = bind_column(binder, &columns[i]);
    if (n == 1)
        return parts[0];
    RouxExpr *first = roux_binder_alloc(binder, 1, sizeof *first);
    *first = (RouxExpr){.op = ROUX_OP_COALESCE, .n_args = n};
    return roux_step_apply(binder, first, parts, n);
}

RouxQueryStep *roux_step_field(RouxBinder *binder, const char *name)
{
    RouxQueryStep *step = g_hash_table_lookup(binder->fields, name);
    if (!step)
        g_hash_table_insert(binder->fields, (char *)name, step = bind_field(binder, name));
    return step;
}
