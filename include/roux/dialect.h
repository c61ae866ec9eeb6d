/* What differs between SQL dialects, as data. A zeroed field means standard SQL. */
#ifndef ROUX_DIALECT_H
#define ROUX_DIALECT_H

#include "roux/batch.h"

typedef struct {
    const char *before, *after;
} RouxAffixes;

typedef struct {
    const char *name; /* for messages: "PostgreSQL" */

    /* What the lexer must know. */
    bool bracket_names;     /* [a name] */
    bool backtick_names;    /* `a name` */
    bool dollar_strings;    /* $tag$ a string $tag$ */
    bool escape_strings;    /* E'a\'b' */
    bool nested_comments;   /* a block comment may hold another */
    bool names_ignore_case; /* even when they are quoted */
    bool ctes_see_all;      /* a CTE sees later ones, and a UNION itself, without RECURSIVE */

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
    /* Follows a text expression to make it compare and sort byte by byte. */
    const char *byte_collation;
    /* Qualifies a table that a CTE would hide, on a connection with no default schema. */
    const char *own_schema;
} RouxDialect;

#endif
