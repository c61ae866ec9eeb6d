#include <string.h>

#include "eventstore/query/binder.h"

static bool is_whole(RouxDatumKind kind)
{
    return kind == ROUX_DATUM_BOOLEAN || kind == ROUX_DATUM_INTEGER || kind == ROUX_DATUM_TIME ||
           kind == ROUX_DATUM_INTERVAL;
}

/* The values of a constant or a table. */
typedef struct {
    const RouxDatum *items;
    size_t n;
    unsigned kinds; /* a bit for each, but for NULL */
    bool has_nulls;
    int64_t min, max; /* of those that are whole */
} Entries;

static Entries entries_of(const RouxQueryStep *step)
{
    bool is_table = step->form == ROUX_FORM_TABLE;
    Entries entries = {is_table ? step->table : &step->value, is_table ? step->coder->n_codes : 1,
                       .min = INT64_MAX, .max = INT64_MIN};
    for (size_t i = 0; i < entries.n && entries.kinds < 1U << ROUX_DATUM_FAULT; i++) {
        RouxDatum entry = entries.items[i];
        entries.kinds |= 1U << entry.kind;
        if (is_whole(entry.kind)) {
            entries.min = MIN(entries.min, entry.i64);
            entries.max = MAX(entries.max, entry.i64);
        }
    }
    entries.has_nulls = entries.kinds & ROUX_KINDS(NULL);
    entries.kinds &= ~ROUX_KINDS(NULL);
    if (entries.min > entries.max)
        entries.min = entries.max = 0;
    return entries;
}

static bool has_entries(const RouxQueryStep *step)
{
    return step->form == ROUX_FORM_CONSTANT || step->form == ROUX_FORM_TABLE;
}

bool roux_step_is_real(const RouxQueryStep *step)
{
    return has_entries(step) ? (entries_of(step).kinds & ~ROUX_KINDS(DOUBLE)) == 0
                             : step->form == ROUX_FORM_DOUBLES;
}

/* To numbers */

typedef struct {
    int64_t *words;
    uint8_t *valid;
} Lookup;

static void run_lookup(RouxQueryStep *step, const RouxPass *pass)
{
    const Lookup *lookup = step->state;
    roux_kernel_look_up(pass->n, step->args[0]->codes, lookup->words, step->words);
    if (step->valid)
        roux_kernel_look_up_flags(pass->n, step->args[0]->codes, lookup->valid, step->valid);
}

static int64_t word_of(RouxDatum entry, RouxForm form)
{
    bool needs_converting = form == ROUX_FORM_DOUBLES && entry.kind != ROUX_DATUM_DOUBLE;
    return needs_converting ? roux_datum_f64((double)entry.i64).i64 : entry.i64;
}

/* A constant fills its step once, and a table is looked up in each pass. */
static RouxQueryStep *spread(RouxBinder *binder, RouxQueryStep *source, const Entries *entries,
                             RouxForm form)
{
    bool is_table = source->form == ROUX_FORM_TABLE;
    RouxQueryStep *step =
        roux_step_new(binder, form, is_table ? run_lookup : NULL, &source->coder, is_table);
    if (entries->has_nulls)
        memset(roux_step_allow_nulls(binder, step), 0, ROUX_CHUNK_ROWS);
    if (!is_table) {
        int64_t word = word_of(source->value, form);
        for (size_t i = 0; i < ROUX_CHUNK_ROWS; i++)
            step->words[i] = word;
        return step;
    }
    Lookup *lookup = step->state = roux_binder_alloc(binder, 1, sizeof *lookup);
    *lookup = (Lookup){roux_binder_alloc(binder, entries->n, sizeof(int64_t)),
                       roux_binder_alloc(binder, entries->n, 1)};
    for (size_t i = 0; i < entries->n; i++) {
        lookup->words[i] = word_of(entries->items[i], form);
        lookup->valid[i] = entries->items[i].kind != ROUX_DATUM_NULL;
    }
    return step;
}

RouxQueryStep *roux_step_as_integers(RouxBinder *binder, RouxQueryStep *step)
{
    if (!has_entries(step))
        return step->form == ROUX_FORM_INTEGERS ? step : NULL;
    Entries entries = entries_of(step);
    RouxDatumKind kind = entries.kinds ? __builtin_ctz(entries.kinds) : ROUX_DATUM_NULL;
    if (entries.kinds && (entries.kinds != 1U << kind || !is_whole(kind)))
        return NULL;
    return roux_step_set_range(spread(binder, step, &entries, ROUX_FORM_INTEGERS), kind,
                               entries.min, entries.max, 1);
}

static void run_to_doubles(RouxQueryStep *step, const RouxPass *pass)
{
    const RouxQueryStep *whole = step->args[0];
    bool is_small =
        whole->min > -ROUX_MAX_EXACT_DOUBLE / 4 && whole->max < ROUX_MAX_EXACT_DOUBLE / 4;
    roux_kernel_to_doubles(pass->n, whole->words, is_small, 1, step->reals);
    step->valid = whole->valid;
}

RouxQueryStep *roux_step_as_doubles(RouxBinder *binder, RouxQueryStep *step)
{
    RouxQueryStep *real = NULL;
    int64_t min = step->min, max = step->max;
    if (step->form == ROUX_FORM_DOUBLES)
        return step;
    if (step->form == ROUX_FORM_DATA) {
        if (step->operands)
            step->as_doubles = roux_step_by_kernel(
                binder, step->expr, g_steal_pointer(&step->operands), step->n_args, true);
        return step->as_doubles;
    }
    bool has_booleans = step->kind == ROUX_DATUM_BOOLEAN;
    if (has_entries(step)) {
        Entries entries = entries_of(step);
        if (entries.kinds < 2U << ROUX_DATUM_DOUBLE)
            real = spread(binder, step, &entries, ROUX_FORM_DOUBLES);
        min = entries.min;
        max = entries.max;
        has_booleans = entries.kinds & ROUX_KINDS(BOOLEAN);
    } else if (step->kind <= ROUX_DATUM_INTEGER) {
        real = roux_step_new(binder, ROUX_FORM_DOUBLES, run_to_doubles, &step, 1);
        real->valid = step->valid;
    }
    if (!real)
        return NULL;
    real->is_rounded = has_booleans || min < -ROUX_MAX_EXACT_DOUBLE || max > ROUX_MAX_EXACT_DOUBLE;
    return roux_step_set_range(real, real->kind, min, max, 1);
}

RouxQueryStep *roux_step_as_truths(RouxBinder *binder, RouxQueryStep *step)
{
    static const RouxExpr differs = {.op = ROUX_OP_NOT_EQUAL, .n_args = 2};
    if (step->form == ROUX_FORM_INTEGERS && step->kind <= ROUX_DATUM_BOOLEAN)
        return step;
    if (step->form == ROUX_FORM_CONSTANT)
        return roux_step_as_integers(binder,
                                     roux_step_constant(binder, roux_scalar_truth(step->value)));
    if (step->form == ROUX_FORM_TABLE) {
        RouxDatum *truths = roux_binder_alloc(binder, step->coder->n_codes, sizeof *truths);
        for (size_t i = 0; i < step->coder->n_codes; i++)
            truths[i] = roux_scalar_truth(step->table[i]);
        return roux_step_as_integers(binder, roux_step_table(binder, step->coder, truths));
    }
    if (step->form == ROUX_FORM_DATA || step->kind > ROUX_DATUM_DOUBLE)
        return NULL;
    RouxQueryStep *sides[] = {step,
                              roux_step_constant(binder, roux_datum_i64(ROUX_DATUM_INTEGER, 0))};
    return roux_step_comparison(binder, &differs, sides);
}

/* To data */

static void run_to_data(RouxQueryStep *step, const RouxPass *pass)
{
    const RouxQueryStep *from = step->args[0];
    if (from->form == ROUX_FORM_TABLE) {
        for (size_t i = 0; i < pass->n; i++)
            step->data[i] = from->table[from->coder->codes[i]];
        return;
    }
    for (size_t i = 0; i < pass->n; i++)
        step->data[i] =
            from->form == ROUX_FORM_CONSTANT ? from->value : roux_step_number_at(from, i);
}

RouxQueryStep *roux_step_as_data(RouxBinder *binder, RouxQueryStep *step)
{
    if (step->form != ROUX_FORM_DATA && !step->as_data)
        step->as_data = roux_step_new(binder, ROUX_FORM_DATA, run_to_data, &step, 1);
    return step->form == ROUX_FORM_DATA ? step : step->as_data;
}

/* To codes */

static uint64_t last_code(const RouxQueryStep *whole)
{
    return ((uint64_t)whole->max - (uint64_t)whole->min) / whole->stride;
}

static void run_to_codes(RouxQueryStep *step, const RouxPass *pass)
{
    const RouxQueryStep *source = step->args[0], *whole = step->state;
    int64_t quotients[ROUX_CHUNK_ROWS];
    bool divides = whole->stride > 1;
    if (divides)
        roux_kernel_quotients(pass->n, source->words, whole->min,
                              (uint64_t)source->max - (uint64_t)whole->min, whole->stride,
                              quotients);
    roux_kernel_narrow(pass->n, divides ? quotients : source->words, source->valid,
                       divides ? 0 : whole->min, step->n_codes - 1, step->codes);
}

RouxQueryStep *roux_step_as_codes(RouxBinder *binder, RouxQueryStep *step, size_t most)
{
    if (!step->coder && step->form == ROUX_FORM_CONSTANT) {
        step->coder = roux_step_new(binder, ROUX_FORM_CODES, NULL, NULL, 0);
        step->coder->n_codes = 1;
        memset(step->coder->codes, 0, ROUX_CHUNK_ROWS * sizeof(uint32_t));
    } else if (!step->coder && step->form == ROUX_FORM_INTEGERS && last_code(step) < most) {
        step->coder = roux_step_new(binder, ROUX_FORM_CODES, run_to_codes,
                                    step->unrounded ? &step->unrounded : &step, 1);
        step->coder->n_codes = (uint32_t)last_code(step) + 1 + (step->valid != NULL);
        step->coder->state = step;
    }
    return step->coder && step->coder->n_codes <= most ? step->coder : NULL;
}

RouxDatum roux_step_entry(const RouxQueryStep *step, uint32_t code)
{
    if (has_entries(step))
        return step->table ? step->table[code] : step->value;
    if (code > last_code(step) || step->kind == ROUX_DATUM_NULL)
        return (RouxDatum){0};
    return roux_datum_i64(step->kind, (int64_t)((uint64_t)step->min + code * step->stride));
}

static void run_pair(RouxQueryStep *step, const RouxPass *pass)
{
    const RouxQueryStep *first = step->args[0], *second = step->args[1];
    roux_kernel_pair(pass->n, first->codes, second->codes, second->n_codes, step->codes);
}

RouxQueryStep *roux_steps_as_codes(RouxBinder *binder, RouxQueryStep *const *steps, size_t n,
                                   size_t most, RouxQueryStep **coders)
{
    for (size_t i = 0, room = most; i < n; room /= coders[i++]->n_codes)
        if (!(coders[i] = roux_step_as_codes(binder, steps[i], room)))
            return NULL;
    RouxQueryStep *all = coders[0];
    for (size_t i = 1; i < n; i++) {
        RouxQueryStep *both[] = {all, coders[i]};
        if (all->n_codes == 1) {
            all = coders[i];
        } else if (coders[i]->n_codes > 1) {
            all = roux_step_new(binder, ROUX_FORM_CODES, run_pair, both, 2);
            all->n_codes = both[0]->n_codes * both[1]->n_codes;
        }
    }
    return all;
}
