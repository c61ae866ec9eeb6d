/* One SELECT over one event table. Whoever makes a plan owns all that it points to. */
#ifndef ROUX_EVENTSTORE_QUERY_PLAN_H
#define ROUX_EVENTSTORE_QUERY_PLAN_H

#include "eventstore/query/expr.h"

/* All but the first pass over NULL; and those marked * over whatever is no number, with a notice.
 */
typedef enum {
    /* Weighted by sample_rate. */
    ROUX_AGGREGATE_COUNT,      /* with no argument, of rows */
    ROUX_AGGREGATE_SUM,        /* * */
    ROUX_AGGREGATE_AVG,        /* * */
    ROUX_AGGREGATE_PERCENTILE, /* * at `fraction`, within 1% */
    ROUX_AGGREGATE_HISTOGRAM,  /* a JSON object with each value's count, in the values' order */
    ROUX_AGGREGATE_MARGIN_OF_COUNT, /* the 95% error of that aggregate */
    ROUX_AGGREGATE_MARGIN_OF_SUM,   /* * */
    /* Not weighted. */
    ROUX_AGGREGATE_SAMPLES, /* a COUNT of what is stored */
    ROUX_AGGREGATE_MIN,
    ROUX_AGGREGATE_MAX,
    ROUX_AGGREGATE_COUNT_DISTINCT,
    ROUX_AGGREGATE_APPROX_COUNT_DISTINCT,
} RouxAggregateKind;

typedef struct {
    RouxAggregateKind kind;
    const RouxExpr *argument; /* may be NULL where it says so */
    const RouxExpr *filter;   /* FILTER (WHERE …); may be NULL */
    double fraction;
} RouxAggregate;

typedef struct {
    const RouxExpr *expr;
    bool descending, nulls_first;
} RouxSortKey;

/* Expressions may share parts, which are then worked out once for the same rows. */
typedef struct {
    const RouxExpr *filter; /* may be NULL */

    /* With neither keys nor aggregates, the rest is over fields, and rows come in stored order
     * unless they are sorted. Otherwise it is over these, and groups, if few, come in the order of
     * their keys. */
    size_t n_keys;
    const RouxExpr *const *keys;
    size_t n_aggregates;
    const RouxAggregate *aggregates;
    const RouxExpr *having; /* may be NULL */

    size_t n_outputs;
    const RouxExpr *const *outputs;
    size_t n_sort_keys;
    const RouxSortKey *sort_keys;
    int64_t limit, offset; /* a limit of -1 is none */
} RouxEventPlan;

#endif
