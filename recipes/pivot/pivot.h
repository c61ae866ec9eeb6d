/* One run of a pivot. plan.c reads the options against the input, operands.c checks what it
 * adds up, values.c chooses the values, names.c names their columns, and query.c writes the SQL. */
#ifndef ROUX_RECIPES_PIVOT_PIVOT_H
#define ROUX_RECIPES_PIVOT_PIVOT_H

#include "recipes/pivot/expression.h"
#include "roux/recipe.h"

#define ROUX_PIVOT_DEFAULT_NAMES "{cell}_{value}"

/* A value that gets columns. All three strings are NULL for SQL's NULL. */
typedef struct {
    char *label;   /* in column names; the same on every database */
    char *stored;  /* as this database gave it, for the pin */
    char *literal; /* equal to the pivot's `key` in just the rows that have this value */
} RouxPivotValue;

typedef struct {
    RouxRun *run;
    const RouxRecipe *recipe;
    const RouxOptions *options;
    const RouxDialect *dialect;

    const char *input;
    RouxSchema *columns; /* the input's */
    bool columns_guessed;
    RouxSchema *rows;
    const RouxField *on;
    char *key; /* SQL for `on`, in a form that compares exactly */
    RouxExpression *rank_by;
    GPtrArray *totals, *cells; /* RouxExpression */
    char *fill;                /* a literal; may be NULL */
    bool other;

    GArray *values; /* RouxPivotValue, in rank order */
} RouxPivot;

/* plan.c */

/* Checks all that needs no database. */
bool roux_pivot_declare(RouxRecipe *recipe, RouxError **err);
/* Everything but the values. */
RouxPivot *roux_pivot_new(RouxRun *run, bool dry_run, RouxError **err);
void roux_pivot_free(RouxPivot *pivot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxPivot, roux_pivot_free)

/* values.c */

/* How many values the ranking must fetch; 0 for all. */
size_t roux_pivot_fetch_limit(const RouxPivot *pivot);
/* Takes them from the `values` option, the pin or the database. */
bool roux_pivot_choose_values(RouxPivot *pivot, RouxError **err);

/* operands.c */

/* Refuses a sum of words, and makes one of a column without values NULL, on every database. */
bool roux_pivot_check_sums(const RouxPivot *pivot, RouxError **err);

/* names.c */

bool roux_pivot_check_pattern(const char *pattern, size_t n_cells, RouxError **err);
/* The output's columns: rows, totals, each value's cells, then those of the other values. */
GPtrArray *roux_pivot_column_names(const RouxPivot *pivot);

/* query.c */

/* Whether the key is the text of `on`, as the database spells it. */
bool roux_pivot_matches_as_text(const RouxDialect *dialect, const RouxField *on);
char *roux_pivot_key(const RouxDialect *dialect, const RouxField *on);
char *roux_pivot_ranking_query(const RouxPivot *pivot);
char *roux_pivot_query(const RouxPivot *pivot);
/* A query that reads no rows, and fails if the database rejects this expression or this fill,
 * which may be NULL. */
char *roux_pivot_trial_query(const RouxPivot *pivot, const RouxExpression *expression,
                             const char *fill);

#endif
