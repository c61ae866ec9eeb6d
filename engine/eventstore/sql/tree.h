/* A statement with its names resolved. The tree owns all of it. */
#ifndef ROUX_EVENTSTORE_SQL_TREE_H
#define ROUX_EVENTSTORE_SQL_TREE_H

#include "eventstore/query/plan.h"
#include "eventstore/sql/statement.h"
#include "sql/lexer.h"

/* The sets of kinds here never have NULL. */
#define ROUX_SCALAR_KINDS (ROUX_NUMBER_KINDS | ROUX_KINDS(TEXT))

#define ROUX_UNION_ALL "UNION ALL"

typedef struct RouxTerm RouxTerm;
typedef struct RouxRelation RouxRelation;

/* One use of a relation in a FROM clause. */
typedef struct {
    unsigned id;
    const char *alias; /* may be NULL */
    const RouxRelation *relation;
    GPtrArray *filters; /* of RouxTerm: conditions that the query engine applies to it */
    bool is_nullable;   /* an outer join may put NULLs in its place */
    /* For each column that USING merged: what its bare name means, or that it is hidden. */
    const RouxTerm **merged;
    bool *is_hidden;
} RouxFromItem;

typedef enum {
    ROUX_TERM_CONSTANT,  /* `value` */
    ROUX_TERM_FIELD,     /* the text in `value` names it */
    ROUX_TERM_COLUMN,    /* `column` of `item` */
    ROUX_TERM_OPERATION, /* `op` */
    ROUX_TERM_VENEER,    /* to the query engine it is just its argument */
    ROUX_TERM_AGGREGATE, /* `aggregate` */
    ROUX_TERM_SCALAR,    /* these three are subqueries of `relation` */
    ROUX_TERM_EXISTS,
    ROUX_TERM_IN,
    ROUX_TERM_ITEM,   /* `item`, in a FROM clause */
    ROUX_TERM_SYNTAX, /* only SQLite knows it: a join, a window, a row value */
} RouxTermKind;

/* Whatever holds of an argument holds of the whole. */
enum {
    ROUX_NEEDS_SQLITE = 1 << 0,
    ROUX_HAS_AGGREGATE = 1 << 1,
    ROUX_HAS_WINDOW = 1 << 2,
    ROUX_IS_VOLATILE = 1 << 3,
    ROUX_READS_AGGREGATE = 1 << 4, /* through a column */
    ROUX_READS_SEVERAL = 1 << 5,   /* items */
};

/* How tightly SQLite binds an operator. */
typedef enum {
    ROUX_BINDS_WHOLE, /* no operator: its form encloses its arguments */
    ROUX_BINDS_OR,
    ROUX_BINDS_AND,
    ROUX_BINDS_NOT,
    ROUX_BINDS_EQUALITY,
    ROUX_BINDS_ORDER,
    ROUX_BINDS_BITS,
    ROUX_BINDS_SUM,
    ROUX_BINDS_PRODUCT,
    ROUX_BINDS_CONCATENATION,
    ROUX_BINDS_COLLATE,
    ROUX_BINDS_SIGN,
} RouxBinds;

/* An expression. Equal ones are one object, unless they are volatile. */
struct RouxTerm {
    RouxTermKind kind;
    RouxOp op;
    const char *form;        /* SQLite's SQL, with ? for each argument in turn */
    const char *engine_form; /* of ROUX_OP_SQLITE, where the query engine needs another */
    const RouxUdf *udf;      /* of ROUX_OP_UDF */
    RouxBinds binds;
    size_t n_args;
    const RouxTerm *const *args;

    RouxDatum value;
    size_t n_months;    /* of a constant interval that is in months; its `value` is then zero */
    RouxFromItem *item; /* of other terms: the one item that they read, if there is one */
    size_t column;
    const RouxRelation *relation;
    struct {
        RouxAggregateKind kind;
        const RouxTerm *argument, *filter;
        double fraction;
    } aggregate;

    unsigned kinds; /* that its values may have */
    unsigned traits;
    size_t size, depth; /* in operations, once views are folded in */
};

typedef struct {
    const char *name;
    unsigned kinds;
    const RouxTerm *term; /* in an event table or a SELECT */
    bool is_dated;        /* in a temporary table: its texts are dates or timestamps */
} RouxResultColumn;

typedef struct {
    const RouxTerm *term; /* in a compound: the column's position, perhaps with a collation */
    bool descending, nulls_first;
} RouxOrdering;

typedef enum {
    ROUX_RELATION_EVENTS,
    ROUX_RELATION_TEMPORARY,
    ROUX_RELATION_FUNCTION, /* such as json_each; `from` is the call */
    ROUX_RELATION_SELECT,
    ROUX_RELATION_VALUES,
    ROUX_RELATION_COMPOUND,
} RouxRelationKind;

typedef enum {
    ROUX_RUNS_IN_SQLITE,
    ROUX_RUNS_IN_BOTH, /* the query engine makes the groups, and SQLite does the rest */
    ROUX_RUNS_IN_ENGINE,
    ROUX_RUNS_FOLDED, /* the same; and it only filters and projects, so others can build on it */
} RouxPlacement;

struct RouxRelation {
    RouxRelationKind kind;
    unsigned id; /* higher than those of the relations that it reads */
    RouxPlacement placement;
    GArray *columns;    /* RouxResultColumn */
    bool is_open;       /* it has all of an event table's fields, so any other name is NULL */
    bool is_correlated; /* it reads a column of a query around it */
    bool is_recursive;
    bool is_void; /* it plainly has no rows */

    const char *name;            /* of a table */
    const RouxEventTable *table; /* that the query engine reads for it */
    bool is_sampled;             /* of a temporary table */

    GPtrArray *items;             /* RouxFromItem */
    const RouxTerm *from;         /* may be NULL, as may the other terms */
    const RouxTerm *where;        /* what is left once the items have their filters */
    GPtrArray *keys, *aggregates; /* RouxTerm */
    const RouxTerm *having;
    bool is_distinct;
    GPtrArray *captured;           /* its columns that its subqueries read */
    const RouxToken *aggregate_at; /* its first aggregate, or window aggregate; may be NULL */
    GArray *order;                 /* RouxOrdering */
    const RouxTerm *limit, *offset;

    GPtrArray *parts;     /* a compound's RouxRelation, or the RouxTerm of each row of VALUES */
    GPtrArray *operators; /* between a compound's parts: "UNION ALL" */
};

typedef struct {
    char *sql;
    GArray *tokens;
    const RouxRelation *root;
    json_t *reads;      /* by table, an object whose keys are the columns that are used */
    GPtrArray *notices; /* for whoever runs it */

    GHashTable *terms;
    GArray *owned;
    unsigned n_ids;
} RouxTree;

/* What the lexer and the quoting functions must know of SQLite's SQL. */
extern const RouxDialect roux_event_syntax;

/* Copies the text, and cuts it into tokens. */
RouxTree *roux_tree_new(const char *sql, RouxError **err);
void roux_tree_free(RouxTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxTree, roux_tree_free)

void roux_tree_give_notices(const RouxTree *tree, RouxMonitor *monitor);

/* Gives `object` back, which is then released with the tree. */
void *roux_tree_own(RouxTree *tree, void *object, GDestroyNotify release);
#define ROUX_TREE_NEW(tree, Type, n) ((Type *)roux_tree_own(tree, g_new0(Type, n), g_free))
GPtrArray *roux_tree_list(RouxTree *tree);
const char *roux_tree_format(RouxTree *tree, const char *format, ...) ROUX_PRINTF(2);

RouxRelation *roux_tree_relation(RouxTree *tree, RouxRelationKind kind);
/* The term that is like `model`, which may borrow its parts. What follows from its arguments is
 * added: traits, item, size and depth. */
const RouxTerm *roux_tree_term(RouxTree *tree, RouxTerm model);
const RouxTerm *roux_tree_constant(RouxTree *tree, RouxDatum value);

static inline RouxResultColumn *roux_relation_column(const RouxRelation *relation, size_t index)
{
    return &g_array_index(relation->columns, RouxResultColumn, index);
}

static inline bool roux_relation_is_grouped(const RouxRelation *relation)
{
    return relation->keys->len || relation->aggregates->len;
}

/* A new list of its columns' terms. */
GPtrArray *roux_relation_terms(const RouxRelation *relation);

/* Whether its operators, from that one on, are all UNION ALL. */
bool roux_compound_keeps_all_rows(const RouxRelation *compound, size_t first_operator);

/* What follows its term in SQLite's SQL. */
const char *roux_ordering_words(RouxOrdering ordering);
#endif
