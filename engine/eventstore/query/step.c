#include <string.h>

#include "eventstore/query/binder.h"

enum { SLAB_BYTES = 112 << 10, ALIGNMENT = 64 }; /* so a slab comes from the heap, and is warm */

typedef struct {
    size_t n_bytes;
    char bytes[];
} Slab;

RouxBinder *roux_binder_new(RouxScalars *scalars)
{
    RouxBinder *binder = g_new0(RouxBinder, 1);
    binder->scalars = scalars;
    binder->fields = g_hash_table_new(g_str_hash, g_str_equal);
    binder->steps = g_hash_table_new(NULL, NULL);
    binder->views = g_ptr_array_new_with_free_func((GDestroyNotify)roux_view_free);
    binder->slabs = g_ptr_array_new_with_free_func(g_free);
    memset(binder->all_valid, 1, sizeof binder->all_valid);
    return binder;
}

void roux_binder_free(RouxBinder *binder)
{
    if (!binder)
        return;
    g_hash_table_unref(binder->fields);
    g_hash_table_unref(binder->steps);
    g_ptr_array_unref(binder->views);
    g_ptr_array_unref(binder->slabs);
    roux_error_free(binder->damage);
    g_free(binder);
}

void roux_binder_start(RouxBinder *binder, const RouxBlock *block)
{
    binder->block = block;
    binder->n_views_used = binder->slab = binder->n_bytes_used = 0;
    g_hash_table_remove_all(binder->fields);
    g_hash_table_remove_all(binder->steps);
    roux_scalars_reset(binder->scalars);
    g_clear_pointer(&binder->damage, roux_error_free);
}

bool roux_binder_check(RouxBinder *binder, RouxError **err)
{
    return !binder->damage || roux_error_take(err, g_steal_pointer(&binder->damage));
}

void *roux_binder_alloc(RouxBinder *binder, size_t n, size_t size)
{
    size_t n_bytes = n * size + ALIGNMENT;
    for (;; binder->slab++, binder->n_bytes_used = 0) {
        if (binder->slab == binder->slabs->len)
            g_ptr_array_add(binder->slabs, NULL);
        Slab **slab = (Slab **)&binder->slabs->pdata[binder->slab];
        if (binder->n_bytes_used == 0 && (!*slab || (*slab)->n_bytes < n_bytes)) {
            g_free(*slab);
            *slab = g_malloc(sizeof **slab + MAX(n_bytes, SLAB_BYTES));
            (*slab)->n_bytes = MAX(n_bytes, SLAB_BYTES);
        }
        if (binder->n_bytes_used + n_bytes <= (*slab)->n_bytes) {
            char *start = (*slab)->bytes + binder->n_bytes_used;
            binder->n_bytes_used += n_bytes;
            return start + (-(uintptr_t)start & (ALIGNMENT - 1));
        }
    }
}

RouxQueryStep *roux_step_new(RouxBinder *binder, RouxForm form, RouxStepRun run,
                             RouxQueryStep *const *args, size_t n_args)
{
    RouxQueryStep *step = roux_binder_alloc(binder, 1, sizeof *step);
    *step = (RouxQueryStep){.form = form, .stride = 1, .run = run, .n_args = n_args};
    if (n_args)
        step->args = memcpy(roux_binder_alloc(binder, n_args, sizeof(RouxQueryStep *)), args,
                            n_args * sizeof(RouxQueryStep *));
    if (form == ROUX_FORM_CODES)
        step->codes = roux_binder_alloc(binder, ROUX_CHUNK_ROWS, sizeof *step->codes);
    else if (form == ROUX_FORM_DATA)
        step->data = roux_binder_alloc(binder, ROUX_CHUNK_ROWS, sizeof *step->data);
    else if (form == ROUX_FORM_INTEGERS || form == ROUX_FORM_DOUBLES)
        step->words = roux_binder_alloc(binder, ROUX_CHUNK_ROWS, sizeof *step->words);
    step->kind = form == ROUX_FORM_DOUBLES ? ROUX_DATUM_DOUBLE : ROUX_DATUM_NULL;
    return step;
}

RouxQueryStep *roux_step_constant(RouxBinder *binder, RouxDatum value)
{
    RouxQueryStep *step = roux_step_new(binder, ROUX_FORM_CONSTANT, NULL, NULL, 0);
    step->value = value;
    return step;
}

RouxQueryStep *roux_step_table(RouxBinder *binder, RouxQueryStep *coder, const RouxDatum *table)
{
    RouxQueryStep *step = roux_step_new(binder, ROUX_FORM_TABLE, NULL, &coder, 1);
    step->coder = coder;
    step->table = table;
    return step;
}

uint8_t *roux_step_allow_nulls(RouxBinder *binder, RouxQueryStep *step)
{
    return step->valid = roux_binder_alloc(binder, ROUX_CHUNK_ROWS, 1);
}

void roux_step_run(RouxQueryStep *step, const RouxPass *pass)
{
    if (step->serial == pass->serial)
        return;
    step->serial = pass->serial;
    for (size_t i = 0; i < step->n_args; i++)
        roux_step_run(step->args[i], pass);
    if (step->run)
        step->run(step, pass);
}
