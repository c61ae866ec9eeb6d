/* An expression made ready for one block, as a tree of steps that each work out a chunk at a time.
 *
 * The block's encodings and ranges decide what a step is. What depends only on a few codes is
 * worked out once for each, into a table. Numbers that cannot overflow go through kernels. The rest
 * goes a row at a time through scalar.h, which is what the other two must agree with.
 *
 *   step.c          the binder's memory, and running a step
 *   step_bind.c     choosing among those three
 *   step_column.c   reading columns
 *   step_convert.c  from one form to another
 *   step_number.c   arithmetic and comparisons; step_math.c and step_logic.c, the other kernels
 *   step_udf.c      users' functions */
#ifndef ROUX_EVENTSTORE_QUERY_STEP_H
#define ROUX_EVENTSTORE_QUERY_STEP_H

#include "eventstore/query/scalar.h"
#include "eventstore/store/block.h"

/* Some rows of one chunk. A step's results are for those rows alone, with no holes. */
typedef struct {
    size_t chunk, n;
    const uint16_t *rows; /* NULL: all, from the first */
    uint64_t serial;      /* differs from that of any other pass, and from 0 */
    RouxScalars *scalars;
} RouxPass;

typedef enum {
    ROUX_FORM_CONSTANT, /* `value` */
    ROUX_FORM_CODES,    /* `codes`, each below `n_codes`; no expression has this form */
    ROUX_FORM_TABLE,    /* `table`, at the codes of `coder`; `kind` is text for a column of it */
    ROUX_FORM_INTEGERS, /* `words`, of `kind`, from `min` to `max` and multiples of `stride` apart
                         */
    ROUX_FORM_DOUBLES,  /* `reals` */
    ROUX_FORM_DATA,     /* `data` */
} RouxForm;

typedef struct RouxQueryStep RouxQueryStep;
struct RouxQueryStep {
    RouxForm form;
    RouxDatumKind kind;
    RouxDatum value;
    RouxQueryStep *coder; /* of a table; of integers, if their codes are at hand */
    const RouxDatum *table;
    uint32_t n_codes;
    int64_t min, max;
    uint64_t stride;
    RouxQueryStep
        *unrounded; /* of integers that are these rounded down to their stride; may be NULL */
    /* Of truths: they hold just where these codes are from `first_true` on, for `n_true`. */
    RouxQueryStep *tested;
    uint32_t first_true, n_true;
    /* Of doubles: some stand for booleans, or for integers too long for them. Their `min` and `max`
     * are those of the integers that they stand for. */
    bool is_rounded;

    /* The results of its last pass. */
    uint32_t *codes;
    union {
        int64_t *words;
        double *reals;
    };
    uint8_t *valid; /* with words or reals; NULL if none can be NULL */
    RouxDatum *data;

    /* How it gets them. Its arguments have run by then. */
    void (*run)(RouxQueryStep *step, const RouxPass *pass); /* may be NULL */
    const RouxExpr *expr;
    size_t n_args;
    RouxQueryStep **args;
    RouxQueryStep **operands; /* of data: its arguments before they were made data */
    void *state;
    uint64_t serial;
    RouxQueryStep *as_data, *as_doubles; /* kept by those conversions */
};

typedef struct RouxBinder RouxBinder;

/* For one thread. It keeps its memory from block to block. */
RouxBinder *roux_binder_new(RouxScalars *scalars);
void roux_binder_free(RouxBinder *binder);
/* Ends the life of all steps, and of the scalars' results. */
void roux_binder_start(RouxBinder *binder, const RouxBlock *block);
/* A damaged column binds as NULL, so this must be asked before any step is run. */
bool roux_binder_check(RouxBinder *binder, RouxError **err);
/* Not zeroed. It lasts as long as the steps. */
void *roux_binder_alloc(RouxBinder *binder, size_t n, size_t size);

RouxQueryStep *roux_step_bind(RouxBinder *binder, const RouxExpr *expr);
/* Once for each pass, however many share it. */
void roux_step_run(RouxQueryStep *step, const RouxPass *pass);

/* The same values in another form; NULL if they do not all fit it. Doubles take integers too. */
RouxQueryStep *roux_step_as_integers(RouxBinder *binder, RouxQueryStep *step);
RouxQueryStep *roux_step_as_doubles(RouxBinder *binder, RouxQueryStep *step);
RouxQueryStep *roux_step_as_data(RouxBinder *binder, RouxQueryStep *step);
/* Codes that stand for its values; NULL if there would be more than `most`. */
RouxQueryStep *roux_step_as_codes(RouxBinder *binder, RouxQueryStep *step, size_t most);
/* The value of one of those codes. */
RouxDatum roux_step_entry(const RouxQueryStep *step, uint32_t code);
/* Codes for all of the steps together, the last counting fastest. NULL if there would be more than
 * `most`; otherwise `coders` gets those of each. */
RouxQueryStep *roux_steps_as_codes(RouxBinder *binder, RouxQueryStep *const *steps, size_t n,
                                   size_t most, RouxQueryStep **coders);
/* Integers that are 1 where it is true, 0 where it is false; NULL if it may be a fault. */
RouxQueryStep *roux_step_as_truths(RouxBinder *binder, RouxQueryStep *step);

#endif
