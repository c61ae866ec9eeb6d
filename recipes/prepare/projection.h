/* A step that gives each row new columns from its own values. It starts with every column as it
 * is, and the step's `project` changes that. */
#ifndef ROUX_RECIPES_PREPARE_PROJECTION_H
#define ROUX_RECIPES_PREPARE_PROJECTION_H

#include "recipes/prepare/composer.h"

typedef struct RouxOperation RouxOperation;

/* The same function twice. Operands come converted to the operation's `operand_type`. */
typedef struct {
    /* The result is converted to the operation's type. It may borrow from the operands, or from
     * `scratch`, which starts empty. ROUX_ERROR_DATA says that the row may be rejected. */
    bool (*apply)(const RouxOperation *, const RouxValue *operands, GString *scratch,
                  RouxValue *result, RouxError **);
    const char *(*compose)(const RouxOperation *, RouxComposer *, const char *const *operands);
    bool takes_null; /* otherwise a NULL first operand gives NULL, without a call of `apply` */
} RouxOperator;

/* One column of the result. */
struct RouxOperation {
    RouxField field;
    const RouxStep *step;
    const RouxOperator *op; /* NULL: the operand itself, converted */
    GArray *operands;       /* size_t: columns of the input */
    RouxType operand_type;
    size_t variant; /* for the operator: which part, say */
    void *state;    /* also the operator's; released with `free_state` */
    GDestroyNotify free_state;
};

struct RouxProjection {
    const RouxStep *step;
    RouxPipeline *pipeline;
    void *context; /* the caller's of roux_projection_perform_with */
    GPtrArray *operations;
    bool computes;            /* it does more than pick and rename columns */
    const char *why_streamed; /* set if it cannot be SQL, whatever the dialect's functions */
};

/* The index of an input column; -1 with an error. Its type is then known, but for the digits of a
 * decimal, unless `needs_digits`. */
long roux_projection_operand(RouxProjection *self, const char *name, bool needs_digits,
                             RouxError **err);
RouxType roux_projection_type(const RouxProjection *self, long column);

typedef struct {
    const char *name; /* NULL: the step's `as`, or else in the operand's place */
    RouxType type;
    const RouxOperator *op;
    long operand;
    RouxType operand_type;
} RouxComputation;

/* Replaces the result's column of that name, or adds one at the end. The projection owns it. NULL
 * with an error. */
RouxOperation *roux_projection_compute(RouxProjection *self, RouxComputation computation,
                                       RouxError **err);
/* The same for each column that the step names, all with one type of operand and of result. */
bool roux_projection_compute_each(RouxProjection *self, RouxComputation computation,
                                  RouxError **err);

bool roux_projection_perform(const RouxStep *step, RouxPipeline *pipeline, RouxError **err);
/* The same for part of a step. `project` is called again if the rows have to be streamed. */
typedef bool (*RouxProjector)(const RouxStep *, RouxProjection *, RouxError **);
bool roux_projection_perform_with(const RouxStep *step, RouxProjector project, void *context,
                                  RouxPipeline *pipeline, RouxError **err);

/* For projection.c and projection_stream.c. */

static inline size_t roux_operation_operand(const RouxOperation *operation, size_t index)
{
    return g_array_index(operation->operands, size_t, index);
}

/* Whether it gives a column of `input` as it is. */
bool roux_operation_copies(const RouxOperation *operation, const RouxSchema *input);
RouxSchema *roux_projection_schema(const RouxProjection *self);

/* Works the projection out in C, rejecting the rows that it fails on. Consumes both. */
RouxReader *roux_projection_stream_take(RouxProjection *projection, RouxReader *rows);

typedef enum {
    ROUX_TRIAL_NO_ROWS,
    ROUX_TRIAL_ALL_REJECTED,
    ROUX_TRIAL_SOME_PASS, /* and none has been rejected */
    ROUX_TRIAL_FAILED,
} RouxTrial;

/* Tries it in C on the rows that its SQL is not sure of. */
RouxTrial roux_projection_try(const RouxProjection *self, RouxReader *rows, RouxError **err);

void roux_projection_free(RouxProjection *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxProjection, roux_projection_free)

#endif
