/* What the files that make steps share. */
#ifndef ROUX_EVENTSTORE_QUERY_BINDER_H
#define ROUX_EVENTSTORE_QUERY_BINDER_H

#include "eventstore/query/kernels.h"
#include "eventstore/query/step.h"

struct RouxBinder {
    RouxScalars *scalars;
    const RouxBlock *block;
    GHashTable *fields; /* from a name to its step */
    GHashTable *steps;  /* by expression, as several may share a part */
    GPtrArray *views;   /* RouxColumnView */
    size_t n_views_used;
    RouxError *damage;
    bool has_bound_udf;
    uint8_t all_valid[ROUX_CHUNK_ROWS];

    GPtrArray *slabs; /* of memory */
    size_t slab, n_bytes_used;
};

typedef void (*RouxStepRun)(RouxQueryStep *step, const RouxPass *pass);

/* With room for its results, and a copy of the list of arguments. */
RouxQueryStep *roux_step_new(RouxBinder *binder, RouxForm form, RouxStepRun run,
                             RouxQueryStep *const *args, size_t n_args);
RouxQueryStep *roux_step_constant(RouxBinder *binder, RouxDatum value);
/* `table` must last. */
RouxQueryStep *roux_step_table(RouxBinder *binder, RouxQueryStep *coder, const RouxDatum *table);
/* Lets it be NULL, and gives its `valid`. */
uint8_t *roux_step_allow_nulls(RouxBinder *binder, RouxQueryStep *step);
static inline RouxQueryStep *roux_step_set_range(RouxQueryStep *step, RouxDatumKind kind,
                                                 int64_t min, int64_t max, uint64_t stride)
{
    step->kind = kind;
    step->min = min;
    step->max = max;
    step->stride = stride;
    return step;
}

/* Of integers or doubles, in their last pass. */
static inline RouxDatum roux_step_number_at(const RouxQueryStep *step, size_t index)
{
    if (step->valid && !step->valid[index])
        return (RouxDatum){0};
    return step->form == ROUX_FORM_DOUBLES ? roux_datum_f64(step->reals[index])
                                           : roux_datum_i64(step->kind, step->words[index]);
}

/* For a part of an expression: its values may be put off. */
RouxQueryStep *roux_step_bind_part(RouxBinder *binder, const RouxExpr *expr);
/* The values of such a step, with none put off. */
RouxQueryStep *roux_step_settled(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep *step);
/* An operator over steps that are bound already. */
RouxQueryStep *roux_step_apply(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                               size_t n_args);
RouxQueryStep *roux_step_field(RouxBinder *binder, const char *name);
/* These give NULL where no kernel will do. */
RouxQueryStep *roux_step_comparison(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args);
RouxQueryStep *roux_step_logic(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                               size_t n_args);
RouxQueryStep *roux_step_udf(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args);
/* If these are `loose` they give doubles, even where some of the values are integers. */
RouxQueryStep *roux_step_arithmetic(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                                    bool loose);
RouxQueryStep *roux_step_math(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep *argument,
                              bool loose);
RouxQueryStep *roux_step_choice(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                                size_t n_args, bool loose);
/* Whichever of those fits the operator. */
RouxQueryStep *roux_step_by_kernel(RouxBinder *binder, const RouxExpr *expr, RouxQueryStep **args,
                                   size_t n_args, bool loose);
/* Integers beyond this may change when they are made doubles. */
#define ROUX_MAX_EXACT_DOUBLE (INT64_C(1) << 53)
/* Whether all of its values that are not NULL are doubles. */
bool roux_step_is_real(const RouxQueryStep *step);

#endif
