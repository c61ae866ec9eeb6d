/* What the files of the parser share. It reads SQLite's SELECT, with additions, in one pass.
 *
 * The first error is kept, and the parser then sees only the end of the text. So its functions
 * never return NULL, unless they say so, and need not check each other. */
#ifndef ROUX_EVENTSTORE_SQL_PARSER_H
#define ROUX_EVENTSTORE_SQL_PARSER_H

#include "eventstore/sql/tree.h"

enum {
    ROUX_MAX_TERM_SIZE = 10000,
    ROUX_MAX_TERM_DEPTH = ROUX_EXPR_MAX_DEPTH - 10, /* lowering adds a little */
    ROUX_MAX_NESTING = 1000,                        /* of expressions and queries together */
};

#define ROUX_LIST_HINT "To test for one of several values, write x IN ('a', 'b')."

/* Where names are looked up: one SELECT, within others. */
typedef struct RouxScope RouxScope;
struct RouxScope {
    RouxScope *outer;
    RouxRelation *select;
    bool is_blind;            /* to its own items, as a subquery in its FROM is */
    bool sees_aliases;        /* its select list has been read */
    const RouxToken *windows; /* after its WINDOW; may be NULL */
    GPtrArray *shadowed;      /* the columns whose names now mean aliases; may be NULL */
};

typedef struct RouxWith RouxWith;

typedef struct {
    RouxTree *tree;
    const RouxEventHost *host; /* for a condition, it has no tables and no SQLite */
    const RouxToken *at;
    RouxError *error;
    int nesting;

    RouxScope *scope;
    RouxWith *with;
    GHashTable *tables; /* a name to the RouxRelation of an event table */
    sqlite3 *probe;     /* tells which functions SQLite has; NULL until needed */
    /* The last column reference. */
    const RouxToken *name_start, *name_end;
    const char *name;
} RouxParser;

/* parser.c */

RouxParser roux_parser_start(RouxTree *tree, const RouxEventHost *host);
/* Fails if there was an error, or if any text is left. */
bool roux_parser_finish(RouxParser *p, RouxError **err);

const RouxToken *roux_parser_peek(const RouxParser *p);
bool roux_parser_sees(const RouxParser *p, const char *choices);
/* Moves past a phrase, such as "group by", if it is there. */
bool roux_parser_accept(RouxParser *p, const char *phrase);
void roux_parser_expect(RouxParser *p, const char *phrase);
/* A name, or a string in its place, without quotes. */
const char *roux_parse_name(RouxParser *p);
/* NULL if there is none. */
const char *roux_parse_alias(RouxParser *p);
/* DISTINCT, ALL or nothing. Gives whether it was the first. */
bool roux_parse_quantifier(RouxParser *p);
bool roux_token_is_keyword(const RouxToken *token);
/* Whether a bracket holds a comma of its own. */
bool roux_token_opens_list(const RouxToken *open);
bool roux_token_starts_query(const RouxToken *token);
/* False, with an error, past ROUX_MAX_NESTING. Otherwise the caller takes one off `nesting`. */
bool roux_parser_descend(RouxParser *p);

/* These give a NULL constant. `hint` may be NULL. */
const RouxTerm *roux_parser_fail(RouxParser *p, const RouxToken *at, const char *hint,
                                 const char *format, ...) ROUX_PRINTF(4);
const RouxTerm *roux_parser_fail_take(RouxParser *p, const RouxToken *at, RouxError *error);
const RouxTerm *roux_parser_unexpected(RouxParser *p, const char *wanted);

/* operators.c: making terms, and working out their kinds. */

#define ROUX_ARGS(...)                                                                             \
    .n_args = G_N_ELEMENTS(((const RouxTerm *[]){__VA_ARGS__})), .args = (const RouxTerm *[])      \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define ROUX_LISTED_ARGS(list) .n_args = (list)->len, .args = (const RouxTerm **)(list)->pdata

/* roux_tree_term, within the limits. */
const RouxTerm *roux_term_new(RouxParser *p, RouxTerm model);
const RouxTerm *roux_term_null(RouxParser *p);
const RouxTerm *roux_term_i64(RouxParser *p, RouxDatumKind kind, int64_t value);
const RouxTerm *roux_term_text(RouxParser *p, const char *text);
bool roux_term_is_constant(const RouxTerm *term, unsigned kinds);
/* "?, ?, ?" */
const char *roux_form_list(RouxParser *p, size_t n, const char *separator);
unsigned roux_kinds_of_all(const GPtrArray *terms);

const RouxTerm *roux_term_not(RouxParser *p, const RouxTerm *term);
/* ROUX_OP_AND or ROUX_OP_OR, of one or more. */
const RouxTerm *roux_term_junction(RouxParser *p, RouxOp op, const GPtrArray *terms);
const RouxTerm *roux_term_compare(RouxParser *p, RouxOp op, const RouxTerm *a, const RouxTerm *b);
/* The first, among the rest. */
const RouxTerm *roux_term_in(RouxParser *p, GPtrArray *terms);
const RouxTerm *roux_term_arithmetic(RouxParser *p, RouxOp op, const RouxTerm *a,
                                     const RouxTerm *b);
/* With the arguments of ROUX_OP_CASE. */
const RouxTerm *roux_term_case(RouxParser *p, const GPtrArray *terms);
const RouxTerm *roux_term_coalesce(RouxParser *p, const GPtrArray *terms);
const RouxTerm *roux_term_regexp(RouxParser *p, const RouxTerm *text, const RouxTerm *pattern);
/* ROUX_OP_HAS_ANY or ROUX_OP_HAS_ALL. */
const RouxTerm *roux_term_has(RouxParser *p, RouxOp op, const GPtrArray *terms);

/* casts.c */

/* After ::. */
const RouxTerm *roux_parse_cast_suffix(RouxParser *p, const RouxTerm *term);
/* After CAST and its bracket. */
const RouxTerm *roux_parse_cast(RouxParser *p);

/* intervals.c */

/* From a text such as "5 minutes". */
const RouxTerm *roux_term_interval(RouxParser *p, const char *text);
/* After INTERVAL. */
const RouxTerm *roux_parse_interval(RouxParser *p);
/* Constant text, read as an interval. */
const RouxTerm *roux_term_to_interval(RouxParser *p, const RouxTerm *text);
/* Whether it is constant text such as '5 minutes'. */
bool roux_term_spells_interval(const RouxTerm *term);
/* Fails on an interval in months, which has no one length. */
void roux_term_refuse_months(RouxParser *p, const RouxTerm *term);
/* Such as "hour", "hours" or "h". */
bool roux_is_unit_of_time(const char *text, size_t length);

/* times.c */

/* Whether it is a time, or text that plainly stands for one: an ISO constant, a column of dates, or
 * what date() or datetime() gives. */
bool roux_term_means_time(const RouxTerm *term);
/* Whether two values that SQLite would compare as text are to be compared as times. */
bool roux_terms_compare_as_times(RouxOp op, const RouxTerm *a, const RouxTerm *b);
/* Fails, as a time was used for a number. */
const RouxTerm *roux_term_refuse_time(RouxParser *p);
/* The value read as a time. A constant that is none is an error. */
const RouxTerm *roux_term_to_time(RouxParser *p, const RouxTerm *term);
/* The same, for comparing with a time, which the query engine needs no help with. */
const RouxTerm *roux_term_as_time(RouxParser *p, const RouxTerm *term);
/* A sum or a difference with a time or an interval in it; NULL for any other. */
const RouxTerm *roux_term_time_arithmetic(RouxParser *p, RouxOp op, const RouxTerm *a,
                                          const RouxTerm *b);
const RouxTerm *roux_term_bucket(RouxParser *p, const RouxTerm *width, const RouxTerm *term);
const RouxTerm *roux_term_truncate(RouxParser *p, const RouxTerm *unit, const RouxTerm *term);
const RouxTerm *roux_term_epoch(RouxParser *p, const RouxTerm *term);
/* A part of a time, such as its 'hour'. */
const RouxTerm *roux_term_part(RouxParser *p, const RouxTerm *unit, const RouxTerm *term);
/* Of CURRENT_TIMESTAMP, CURRENT_DATE or CURRENT_TIME. */
const RouxTerm *roux_term_clock(RouxParser *p, const RouxToken *word);

/* expression.c */

const RouxTerm *roux_parse_expression(RouxParser *p);
/* Appends one or more, which commas separate. */
void roux_parse_expressions(RouxParser *p, GPtrArray *terms);
/* After COLLATE. */
const RouxTerm *roux_parse_collation(RouxParser *p, const RouxTerm *term);
/* One that may have neither an aggregate nor a window. `clause` is for the message. */
const RouxTerm *roux_parse_row_expression(RouxParser *p, const char *clause);
/* Fails if the term has any of these traits. */
void roux_parser_forbid(RouxParser *p, const RouxToken *at, const RouxTerm *term, unsigned traits,
                        const char *clause);

/* calls.c and aggregates.c */

/* At a function's name. */
const RouxTerm *roux_parse_call(RouxParser *p);
/* The same for an aggregate or a window function; NULL if it is neither. */
const RouxTerm *roux_parse_aggregate(RouxParser *p);
/* At a function's name. Reads on past its closing bracket. */
GPtrArray *roux_parse_arguments(RouxParser *p);
/* Of all functions but udfs, in lower case. */
GPtrArray *roux_built_in_names(RouxParser *p);
/* What to write for a function that only other databases have; otherwise NULL. */
const char *roux_function_advice(const RouxToken *name);
/* Appends their names. */
void roux_aggregate_names(GPtrArray *names);
/* Fails, at the function's name, unless it has that many arguments. */
bool roux_parser_check_arity(RouxParser *p, const RouxToken *name, size_t n, size_t least,
                             size_t most);

/* udfs.c */

/* Ignoring case; NULL if there is none. */
const RouxUdf *roux_parser_find_udf(const RouxParser *p, const RouxToken *name);
/* At its name. */
const RouxTerm *roux_parse_udf_call(RouxParser *p, const RouxUdf *udf);

/* windows.c */

/* After OVER. Adds the window to the form and the arguments of a call. */
void roux_parse_window(RouxParser *p, GString *form, GPtrArray *args);

/* scope.c */

const RouxTerm *roux_parse_column(RouxParser *p);
/* Exactly, then ignoring case; -1 if there is none. */
long roux_relation_find(const RouxRelation *relation, const char *name);
/* What the column's bare name means. */
const RouxTerm *roux_term_bare_column(RouxParser *p, RouxFromItem *item, size_t column);
/* Adds the columns of `*` to the select list. `qualifier` may be NULL. */
void roux_scope_expand_star(RouxParser *p, const RouxToken *qualifier);
/* Says that each SELECT from here out to `scope`, which is left out, reads from beyond itself. */
void roux_scope_correlate(RouxParser *p, const RouxScope *scope);

/* aliases.c: an alias that has the name of a column. */

/* An expression in HAVING or ORDER BY. Where a group has no one value for a column, an alias of
 * its name is meant. */
const RouxTerm *roux_parse_group_expression(RouxParser *p);
/* The keys after GROUP BY, where a lone name means an alias first. */
void roux_parse_group_keys(RouxParser *p, RouxRelation *select);

/* tables.c */

/* Reads a WITH clause into `p->with`, if there is one. */
void roux_parse_with(RouxParser *p);
/* At the name of a CTE, a table or a table function. Sets `*name` to its last part. */
const RouxRelation *roux_parse_table(RouxParser *p, const char **name);
const RouxRelation *roux_relation_of_table(RouxParser *p, const RouxEventTable *table);
/* Tells a CTE whose body this is about its compound, which its later parts may read. */
void roux_with_announce(RouxParser *p, RouxRelation *compound);

/* from.c */

RouxFromItem *roux_scope_add_item(RouxParser *p, const RouxRelation *relation, const char *alias);
const RouxTerm *roux_parse_from(RouxParser *p);

/* select.c */

RouxRelation *roux_parse_query(RouxParser *p);
/* The column that a lone number stands for, or with `takes_name` a lone name; otherwise -1. */
long roux_parse_column_number(RouxParser *p, const RouxRelation *relation, bool takes_name);
/* ASC, DESC and NULLS, after a term. */
RouxOrdering roux_parse_direction(RouxParser *p, const RouxTerm *term);

#endif
