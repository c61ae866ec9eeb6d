/* sql/ is the one SQL front end. lexer.h cuts text into tokens; this header finds the tables and
 * parameters in a statement and replaces them; quote.h writes names and values. Nothing else in
 * Roux scans or quotes SQL. */
#ifndef ROUX_SQL_SQL_H
#define ROUX_SQL_SQL_H

#include "sql/lexer.h"

/* For SQL whose database is not known yet. */
extern const RouxDialect roux_standard_dialect;

/* Bytes of the scanned text. */
typedef struct {
    size_t start, end;
} RouxSpan;

static inline RouxSpan roux_span_of(const char *sql, const RouxToken *first, const RouxToken *last)
{
    return (RouxSpan){(size_t)(first->text - sql), (size_t)(last->text - sql) + last->length};
}

/* A name in table position that is neither a CTE in scope nor a table function. */
typedef struct {
    RouxSpan span;
    char *name;     /* its last part, unquoted; in lower case where case does not matter */
    bool qualified; /* it has a schema, so it is never a dataset */
    bool can_alias; /* it has no alias, and "AS alias" may follow it */
    bool written;   /* the target of an INSERT, UPDATE, DELETE, MERGE or DDL */
} RouxTableRef;

typedef struct {
    RouxSpan span; /* with the colon */
    char *name;
} RouxParamRef;

/* A name without a schema, followed by arguments. A keyword such as IN may be among them. */
typedef struct {
    RouxSpan span; /* with the arguments */
    char *name;    /* as a table's */
    size_t n_args;
} RouxCallRef;

typedef struct {
    RouxSpan name, whole;
} RouxCteSpans;

typedef struct {
    RouxSpan span;   /* first token to last: without the semicolon or comments around it */
    bool is_query;   /* a SELECT, VALUES or TABLE, perhaps under WITH, that writes nothing */
    bool terminated; /* a semicolon ended it */
    GArray *tables;  /* RouxTableRef, in text order */
    GArray *params;  /* RouxParamRef, in text order */
    GArray *calls;   /* RouxCallRef, in text order */
    GPtrArray *ctes; /* every CTE name in it, in lower case */

    GArray *cte_mentions; /* RouxTableRef: each place where a CTE is defined or read */
    GArray *opening_ctes; /* RouxCteSpans: those of the WITH that it starts with */
    bool is_recursive;    /* that WITH says so */
} RouxStatement;

/* The statements (RouxStatement *) of a text, without empty ones. Fails only on an unclosed
 * string, name or comment, or on nesting past a stated limit, with the SQL and the position:
 * judging the grammar is left to the database. Linear in the text. */
GPtrArray *roux_sql_scan(const RouxDialect *dialect, const char *sql, RouxError **err);

/* The same, but the text must hold exactly one. */
GPtrArray *roux_sql_scan_one(const RouxDialect *dialect, const char *sql, RouxError **err);

/* Splits the `table` option, such as public.orders or "My Schema"."Orders". An unquoted part
 * keeps its case. `*schema` is NULL when there is none, and CATALOG.SCHEMA for three parts. */
bool roux_sql_parse_table(const char *text, char **schema, char **name, RouxError **err);

/* A statement with some spans replaced, which can map a position back to what the user wrote. */
typedef struct RouxRewrite RouxRewrite;

/* `sql` must outlive the rewrite. */
RouxRewrite *roux_rewrite_new(const char *sql, RouxSpan statement);
/* In any order; spans must not overlap. Copies `text`, and sets it off with a space where it would
 * run into its neighbour. */
void roux_rewrite_replace(RouxRewrite *rewrite, RouxSpan span, const char *text);
/* Valid until the next replacement. */
const char *roux_rewrite_text(RouxRewrite *rewrite);
/* The offset in `sql` of an offset in the text; inside a replacement, the start of its span. */
size_t roux_rewrite_origin(RouxRewrite *rewrite, size_t offset);
void roux_rewrite_free(RouxRewrite *rewrite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxRewrite, roux_rewrite_free)

#endif
