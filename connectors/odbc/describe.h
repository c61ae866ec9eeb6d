/* The columns of a result, in Roux's types. */
#ifndef ROUX_ODBC_DESCRIBE_H
#define ROUX_ODBC_DESCRIBE_H

#include "connectors/odbc/cursor.h"

#define ROUX_ODBC_PAGES "\"_roux_pages\""

typedef struct {
    RouxSchema *schema;
    RouxOdbcFetch *fetches; /* one for each column, as are the next two */
    bool *garbled;          /* it must be read through the vendor's `exact_value` */
    bool *untyped;          /* it is a bare NULL */
    bool *single;           /* a 4-byte float that waits in the pages as a double */
    bool has_pages;         /* ROUX_ODBC_PAGES exists; at first as an empty table */
    GString *signature;     /* all that the driver said */
    RouxOdbc *odbc;
} RouxOdbcShape;

/* The vendor's rule for a type's name; may be NULL. */
const RouxOdbcTypeRule *roux_odbc_type_rule(const RouxOdbc *self, const char *type_name);

/* Of a statement that is prepared, or has run. */
RouxOdbcShape *roux_odbc_shape_of(RouxOdbc *self, SQLHSTMT statement, RouxError **err);
/* Of a query, which is not run. One shape may have pages at a time. */
RouxOdbcShape *roux_odbc_describe(RouxOdbc *self, const char *query, RouxError **err);
/* Whether the query's columns are others by now. Its tables may be replaced at any moment, so rows
 * can be trusted to fit a shape only if it still holds once they have been asked for. */
bool roux_odbc_shape_is_outdated(const RouxOdbcShape *shape, const char *query);
/* As roux_odbc_describe, keeping only the schema. */
RouxSchema *roux_odbc_describe_schema(RouxOdbc *self, const char *query, RouxError **err);
void roux_odbc_drop_pages(RouxOdbcShape *shape);
void roux_odbc_shape_free(RouxOdbcShape *shape);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxOdbcShape, roux_odbc_shape_free)

#endif
