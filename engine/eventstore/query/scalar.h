/* What each operator means, for single values. The kernels are only faster ways to the same. */
#ifndef ROUX_EVENTSTORE_QUERY_SCALAR_H
#define ROUX_EVENTSTORE_QUERY_SCALAR_H

#include "eventstore/query/expr.h"

/* For one thread. */
typedef struct {
    GStringChunk *texts; /* results point to these two */
    GPtrArray *errors;
    GArray *stack; /* RouxDatum: the arguments that are being worked out */
    GString *scratch;
    GHashTable *prepared;   /* what is kept for an expression, such as its compiled pattern */
    struct sqlite3 *sqlite; /* opened on first use */
    RouxMonitor *monitor;   /* for users' functions; may be NULL */
} RouxScalars;

RouxScalars roux_scalars_new(void);
void roux_scalars_clear(RouxScalars *self);
/* Ends the life of all results. */
void roux_scalars_reset(RouxScalars *self);

/* How many of its arguments an operator wants to be given. It reads the rest by itself. */
size_t roux_scalar_arity(RouxScalars *self, const RouxExpr *expr);
/* The result of a user's function may be put off: see scalar_udf.h. */
RouxDatum roux_scalar_apply(RouxScalars *self, const RouxExpr *expr, const RouxDatum *args);
/* This puts nothing off, and asks only for the arguments that matter. */
RouxDatum roux_scalar_evaluate(RouxScalars *self, const RouxExpr *expr,
                               RouxDatum (*value_of)(void *data, const RouxExpr *arg), void *data);

/* A boolean, NULL or a fault. */
RouxDatum roux_scalar_truth(RouxDatum datum);
/* An integer, a double, a fault, or NULL if it stands for no number. */
RouxDatum roux_scalar_number(RouxDatum datum);
/* Makes `datum` a time or an interval, if that is what it is compared with. */
RouxDatum roux_scalar_align(RouxScalars *self, RouxDatum datum, RouxDatumKind other);
/* Whether a comparison holds, given the order of its sides. */
bool roux_scalar_holds(RouxOp comparison, int order);
/* Sets the error that a fault stands for. Returns false. */
bool roux_scalar_raise(RouxDatum fault, RouxError **err);

/* For the files that hold the operators. */

typedef struct {
    void *object;
    GDestroyNotify release;
} RouxPrepared;

/* For an expression or a udf. Zeroed at first. */
RouxPrepared *roux_scalars_prepared(RouxScalars *self, const void *key);
RouxDatum roux_scalar_fault(RouxScalars *self, const char *format, ...) ROUX_PRINTF(2);
/* Any value as text, which lasts as other results do. */
RouxDatum roux_scalar_text(RouxScalars *self, RouxDatum datum);
/* These are given no fault. */
RouxDatum roux_scalar_arithmetic(RouxScalars *self, RouxOp op, RouxDatum a, RouxDatum b);
RouxDatum roux_scalar_regexp(RouxScalars *self, const RouxExpr *expr, const RouxDatum *args);
RouxDatum roux_scalar_like(RouxScalars *self, const RouxDatum *args);
RouxDatum roux_scalar_sqlite(RouxScalars *self, const RouxExpr *expr, const RouxDatum *args);

/* Weeks start on Monday. */
int64_t roux_bucket_origin(RouxDatumKind kind, int64_t width);

#endif
