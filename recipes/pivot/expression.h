/* An aggregate expression as the user wrote it, such as SUM(a) / COUNT(*) AS mean, which can be
 * written out again so that it sees only some of a group's rows. */
#ifndef ROUX_RECIPES_PIVOT_EXPRESSION_H
#define ROUX_RECIPES_PIVOT_EXPRESSION_H

#include "sql/lexer.h"

typedef struct {
    const char *option; /* that it came from */
    const char *text;
    char *name;     /* after AS; NULL for a ranking */
    bool ascending; /* a ranking that ends in ASC */

    const RouxDialect *dialect;
    GArray *tokens;
    const RouxToken *first, *end; /* without the name or the direction */

    /* Once it is bound. */
    GArray *columns;
    GArray *aggregates;
    const char *near_column; /* one that some bare word may be a slip for; may be NULL */
} RouxExpression;

/* A `named` one ends in "AS name"; any other may end in ASC or DESC. Borrows its arguments. */
RouxExpression *roux_expression_parse(const RouxDialect *dialect, const char *option,
                                      const char *text, bool named, RouxError **err);
void roux_expression_free(RouxExpression *expression);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxExpression, roux_expression_free)

/* Matches its names with the columns of `input`, which must outlive it. Only those in `keys` may
 * stand outside an aggregate. With a NULL `input`, names stay as they are. */
bool roux_expression_bind(RouxExpression *expression, const RouxSchema *input,
                          const RouxSchema *keys, RouxError **err);
/* The names of the columns that are the whole argument of a SUM or an AVG. */
GPtrArray *roux_expression_summed(const RouxExpression *expression);
/* Has the column written in those places by this constant format, in which %I is its name. */
void roux_expression_respell_summed(RouxExpression *expression, const char *column,
                                    const char *format);
/* With a `condition`, it sees only the rows that meet it, and is NULL if there are none. */
void roux_expression_write(GString *sql, const RouxExpression *expression, const char *condition);

#endif
