/* Expressions over an event's fields, or over a group's keys and aggregates.
 *
 * They follow SQLite, with these differences. Text that is not wholly a number is NULL in
 * arithmetic. A time compares with anything that roux_datum_to_time takes, and other values are a
 * fault; a time plus or minus an interval is a time, and two times differ by an interval. */
#ifndef ROUX_EVENTSTORE_QUERY_EXPR_H
#define ROUX_EVENTSTORE_QUERY_EXPR_H

#include "eventstore/datum.h"
#include "roux/connector.h"

enum { ROUX_EXPR_MAX_DEPTH = 1000 }; /* so that whatever walks one may recurse */

typedef enum {
    ROUX_OP_CONSTANT,  /* `value` */
    ROUX_OP_FIELD,     /* `name`, exactly; NULL in an event that lacks it */
    ROUX_OP_KEY,       /* `index` among the plan's keys */
    ROUX_OP_AGGREGATE, /* `index` among its aggregates */

    ROUX_OP_ADD,
    ROUX_OP_SUBTRACT,
    ROUX_OP_MULTIPLY,
    ROUX_OP_DIVIDE,
    ROUX_OP_REMAINDER,
    ROUX_OP_BUCKET, /* the first, rounded down to a multiple of the second; a time, of an interval
                     */

    ROUX_OP_EQUAL,
    ROUX_OP_NOT_EQUAL,
    ROUX_OP_LESS,
    ROUX_OP_AT_MOST,
    ROUX_OP_GREATER,
    ROUX_OP_AT_LEAST,
    ROUX_OP_IS, /* EQUAL, where NULL is a value like any other */
    ROUX_OP_IN, /* the first, among any number more */

    ROUX_OP_AND, /* two or more */
    ROUX_OP_OR,
    ROUX_OP_NOT,
    ROUX_OP_CASE, /* a condition and its value, any number of times; then the ELSE */
    ROUX_OP_COALESCE,

    ROUX_OP_LIKE,    /* text and a pattern, with no ESCAPE */
    ROUX_OP_REGEXP,  /* text and a PCRE2 pattern, which may match anywhere in it */
    ROUX_OP_HAS_ANY, /* a list, then items. A text is a list of one, and NULL is an empty one */
    ROUX_OP_HAS_ALL,
    /* `name` is SQLite's SQL over ?1, ?2 and so on, such as "lower(?1)". It is
     * worked out once for each dictionary entry where that is enough, and otherwise slowly. */
    ROUX_OP_SQLITE,
    ROUX_OP_UDF, /* `udf`, which is prepared, with as many arguments as it takes */
} RouxOp;

static inline bool roux_op_compares(RouxOp op)
{
    return op >= ROUX_OP_EQUAL && op <= ROUX_OP_IS;
}

/* SQLite's functions of one number that have a kernel too. Those up to a ceiling give an integer
 * for an integer. */
typedef enum {
    ROUX_MATH_NONE,
    ROUX_MATH_ABS,
    ROUX_MATH_FLOOR,
    ROUX_MATH_CEILING,
    ROUX_MATH_ROUND,
    ROUX_MATH_SQRT,
    ROUX_MATH_LN,
} RouxMath;

typedef struct RouxExpr RouxExpr;
struct RouxExpr {
    RouxOp op;
    size_t n_args;
    const RouxExpr **args;
    RouxDatum value;
    const char *name;
    size_t index;
    bool is_volatile;    /* of ROUX_OP_SQLITE: each row needs a call of its own, as for random() */
    RouxDatumKind gives; /* of ROUX_OP_SQLITE: a boolean or a time to read its result as; or NULL */
    RouxMath math;       /* of ROUX_OP_SQLITE */
    const RouxUdf *udf;
};

/* A copy of `model`, with its own list of arguments. `memory` gets both, and frees with g_free. */
RouxExpr *roux_expr_new(GPtrArray *memory, RouxExpr model);
/* The same for an operator and its arguments. */
#define ROUX_OPERATION(memory, op, ...)                                                            \
    roux_expr_new(memory, (RouxExpr){op, G_N_ELEMENTS(((const RouxExpr *[]){__VA_ARGS__})),        \
                                     .args = (const RouxExpr *[]){__VA_ARGS__}})
/* `n` zeroed items, which such a `memory` gets. */
void *roux_memory_add(GPtrArray *memory, size_t n, size_t size);

bool roux_expr_calls_udf(const RouxExpr *expr);

#endif
