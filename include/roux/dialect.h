/* What differs between SQL dialects, as data. A zeroed field means standard SQL. */
#ifndef ROUX_DIALECT_H
#define ROUX_DIALECT_H

#include "roux/batch.h"

ROUX_BEGIN_PUBLIC

typedef struct {
    const char *before, *after;
} RouxAffixes;

/* The operations that prepare steps are made of. One that is marked * has a standard form. */
typedef enum {
    ROUX_FN_TEXT_COLUMN,   /* * a column that is read as text, as an operand of those below */
    ROUX_FN_DOUBLE_COLUMN, /* * the same for a double */
    ROUX_FN_FAIL,          /* a condition that raises the message $1 about the value $2 */

    ROUX_FN_LENGTH,    /* * in characters */
    ROUX_FN_SUBSTRING, /* * $3 characters of $1, from position $2 */
    ROUX_FN_POSITION,  /* * of $2 in $1, from 1; 0 if it is not there */
    ROUX_FN_REPLACE,   /* * each $2 in $1 with $3 */
    ROUX_FN_TRIM,      /* the characters of $2 from both ends of $1 */
    ROUX_FN_LOWER,     /* one character at a time, in no locale */
    ROUX_FN_UPPER,
    ROUX_FN_IS_ASCII,

    /* Patterns, in which a dot matches a line end, and $ only the end. */
    ROUX_FN_REGEX_MATCHES, /* whether pattern $2 is found in $1 */
    ROUX_FN_REGEX_GROUP,   /* group $3 of its first match */
    ROUX_FN_REGEX_REPLACE, /* each match with $3, in which `group_mark` and a digit is a group */

    ROUX_FN_UNGROUP, /* a numeral without the underscores that part its thousands */
    ROUX_FN_TEXT_TO_INTEGER,
    ROUX_FN_TEXT_TO_DOUBLE,
    ROUX_FN_TEXT_TO_NUMBER,  /* exact enough for the next */
    ROUX_FN_TO_DECIMAL,      /* a number rounded to scale $2, half away from zero; $3 is 10^$2 */
    ROUX_FN_DECIMAL_TO_TEXT, /* at scale $2 */

    ROUX_FN_PAD_DIGITS, /* * a zero before each lone digit; or the text as it is */
    ROUX_FN_TEXT_TO_DATE,
    ROUX_FN_TEXT_TO_TIMESTAMP,
    ROUX_FN_DATE_TO_TEXT,
    ROUX_FN_TIMESTAMP_TO_TEXT,
    ROUX_FN_DATE_TO_TIMESTAMP, /* * */
    ROUX_FN_TIMESTAMP_TO_DATE, /* * */
    ROUX_FN_TO_UTC,            /* a timestamptz as a timestamp */
    ROUX_FN_FROM_UTC,

    /* Of a timestamp, as anything that can be cast to an integer. */
    ROUX_FN_YEAR,    /* * */
    ROUX_FN_QUARTER, /* * */
    ROUX_FN_MONTH,   /* * */
    ROUX_FN_DAY,     /* * */
    ROUX_FN_HOUR,    /* * */
    ROUX_FN_MINUTE,  /* * */
    ROUX_FN_SECOND,  /* * */
    ROUX_FN_WEEK,    /* of ISO 8601 */
    ROUX_FN_WEEKDAY, /* Monday is 1 */
    ROUX_FN_DAY_OF_YEAR,
    ROUX_N_FUNCTIONS
} RouxFunction;

/* SQL in which $1 to $3 are the operands. It need not be right for every $1, but `fits` must then
 * say, without ever failing, for which it is. Roux works out the other values itself. */
typedef struct {
    const char *value; /* NULL: the standard form or, without one, the step is streamed */
    const char *fits;  /* NULL: always */
} RouxFunctionForm;

typedef struct {
    const char *name; /* for messages: "PostgreSQL" */

    /* What the lexer must know. */
    bool bracket_names;     /* [a name] */
    bool backtick_names;    /* `a name` */
    bool dollar_strings;    /* $tag$ a string $tag$ */
    bool escape_strings;    /* E'a\'b' */
    bool backslash_strings; /* 'a\'b' */
    bool nested_comments;   /* a block comment may hold another */
    bool hash_comments;     /* # to the end of the line */
    bool names_ignore_case; /* even when they are quoted */
    bool ctes_see_all;      /* a CTE sees later ones, and a UNION itself, without RECURSIVE */

    RouxAffixes row_limit; /* around the count that ends a query; zeroed: FETCH FIRST */
    bool assigns_rows;     /* SET (a, b) = (SELECT …) */
    bool lacks_nulls_last;
    bool lacks_target_alias;  /* INSERT INTO t AS a */
    bool has_catalogs;        /* a schema with a dot in it is CATALOG.SCHEMA */
    bool recursion_is_strict; /* under WITH RECURSIVE, every CTE must list its columns */
    bool materializes;        /* a AS MATERIALIZED (…) */
    bool inner_with_is_blind; /* the CTEs of a subquery do not see those of the query around it */

    size_t max_name_bytes;  /* 0: no limit */
    size_t max_columns;     /* 0: no limit */
    int max_decimal_digits; /* 0: no limit */

    /* For CREATE TABLE and CAST; a decimal's is followed by (p,s). */
    const char *type_names[ROUX_N_KINDS];
    /* What surrounds the printed value in a literal of any kind but text, quotes included:
     * {"DATE '", "'"}. A timestamptz is printed in UTC without an offset, so `after` supplies one
     * where it is needed; a blob is printed as bare hex. A double's must make the database read a
     * double; {"", ""} says that 1.5 is one already. A negative number is put in parentheses,
     * affixes and all. */
    RouxAffixes literals[ROUX_N_KINDS];
    const char *infinity; /* the literal of an infinite double; NULL: there is none */
    const char *nan;      /* NULL: there is none */
    /* What surrounds a text expression to make it compare and sort byte by byte. */
    RouxAffixes byte_order;
    /* Qualifies a table that a CTE would hide, on a connection with no default schema. */
    const char *own_schema;
    /* A bare name that starts with this is looked up in the system's catalog first. */
    const char *catalog_prefix;

    bool typed_by_value;               /* a column may hold values of any type */
    const RouxFunctionForm *functions; /* one for each RouxFunction; may be NULL */
    char group_mark;
    /* Ends a subquery so that it is worked out before, and apart from, the query around it. */
    const char *fence;

    /* If a CTE that a subquery reads can take a column from the query around that, this goes before
     * a statement to have it checked without being run. */
    const char *scope_check;
    /* If the database copies a CTE to each place that reads it, how many copies it copes with. */
    size_t max_cte_copies;
} RouxDialect;

/* Writing SQL in a dialect. Release each result with free(). */

/* A printf whose directives each take one string: %I a name, %L a text (NULL for a null pointer),
 * %s raw SQL. %T takes a schema, which may be NULL, and a name. %% is a percent sign. */
char *roux_sql_format(const RouxDialect *dialect, const char *format, ...);
/* Safe beside any operator. Fails on what the dialect cannot spell, such as a NUL in text. */
char *roux_sql_literal(const RouxDialect *dialect, const RouxValue *value, RouxError **err);
/* ("a" BIGINT, "b" VARCHAR), for CREATE TABLE. Fails on what the dialect cannot hold. */
char *roux_sql_column_list(const RouxDialect *dialect, const RouxSchema *schema, RouxError **err);

ROUX_END_PUBLIC

#endif
