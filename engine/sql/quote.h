/* The only code that writes a name or a value into SQL. */
#ifndef ROUX_SQL_QUOTE_H
#define ROUX_SQL_QUOTE_H

#include "base/base.h"
#include "roux/dialect.h"

void roux_sql_name(GString *sql, const RouxDialect *dialect, const char *name);
/* For a database that has its own quote. */
void roux_sql_name_within(GString *sql, char quote, const char *name);
/* What a column of this name is called in the database: the same or, if that is too long, its start
 * and a hash. The database would only cut it, and two could then collide. */
char *roux_sql_fit_name(const RouxDialect *dialect, const char *name);
/* `schema` may be NULL. */
void roux_sql_table(GString *sql, const RouxDialect *dialect, const char *schema, const char *name);
/* A string literal. */
void roux_sql_text(GString *sql, const RouxDialect *dialect, const char *text);
/* A literal that is safe beside any operator. Fails on what the dialect cannot spell, such as a
 * NUL in text. */
bool roux_sql_value(GString *sql, const RouxDialect *dialect, const RouxValue *value,
                    RouxError **err);
/* A decimal's lacks its digits. */
const char *roux_sql_kind_name(const RouxDialect *dialect, RouxKind kind);
void roux_sql_type(GString *sql, const RouxDialect *dialect, RouxType type);
/* ("a" bigint, "b" text), for CREATE TABLE. Fails, naming the column, on a type that the dialect
 * cannot hold, and on too many columns. */
bool roux_sql_columns(GString *sql, const RouxDialect *dialect, const RouxSchema *schema,
                      RouxError **err);

typedef struct {
    char text[64];
} RouxLimitClause;

/* What ends a query that is to give at most `n_rows`. By value, for use within an expression. */
RouxLimitClause roux_sql_limit(const RouxDialect *dialect, size_t n_rows);
/* A text expression, made to compare and sort byte by byte. */
void roux_sql_in_byte_order(GString *sql, const RouxDialect *dialect, const char *text_sql);
/* The same for a value that Roux reads as this kind, whatever the database holds it as. */
void roux_sql_comparable(GString *sql, const RouxDialect *dialect, const char *value_sql,
                         RouxKind kind);
/* An item of ORDER BY that puts NULL last. `key` is an expression, not a position. */
void roux_sql_sort_key(GString *sql, const RouxDialect *dialect, const char *key, bool descending);

/* Appends what roux_sql_format gives. */
void roux_sql_append(GString *sql, const RouxDialect *dialect, const char *format, ...);
/* SQL from a dialect's tables, with its operands, which are SQL too, in place of $1 to $3. */
char *roux_sql_expand(const char *form, const char *const operands[3]);

#endif
