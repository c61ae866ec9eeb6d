/* What a schema holds. Each result is as roux_odbc_collect_take gives it; `schema` may be NULL. */
#ifndef ROUX_ODBC_CATALOG_H
#define ROUX_ODBC_CATALOG_H

#include "connectors/odbc/cursor.h"

/* A LIKE pattern that matches the name, and perhaps others. It is plain enough for any driver. */
char *roux_odbc_pattern_for(const char *name);
/* Rows of name and kind. */
json_t *roux_odbc_list_tables(RouxOdbc *self, const char *schema, const char *pattern,
                              RouxError **err);
bool roux_odbc_is_view(const json_t *tables, size_t row);
/* Rows of table and column, in each table's order. */
json_t *roux_odbc_list_columns(RouxOdbc *self, const char *schema, const char *pattern,
                               RouxError **err);

/* Rows of kind, name, and the statement that would put it on a new table, or null. */
json_t *roux_odbc_list_attachments(RouxOdbc *self, const char *schema, const char *table,
                                   RouxError **err);
/* Rows that begin with a table that has a foreign key to this one. */
json_t *roux_odbc_list_children(RouxOdbc *self, const char *schema, const char *table,
                                RouxError **err);
/* Rows of name and definition, for the views that may read it. */
json_t *roux_odbc_list_views(RouxOdbc *self, const char *schema, const char *table,
                             RouxError **err);

#endif
