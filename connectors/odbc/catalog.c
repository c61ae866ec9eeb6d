#include "connectors/odbc/catalog.h"

typedef enum { TABLES, COLUMNS, INDEXES, CHILDREN } Listing;

/* Where the wanted columns begin in the result of each catalog function. */
static const size_t first_column[] = {[TABLES] = 2, [COLUMNS] = 2, [INDEXES] = 4, [CHILDREN] = 6};

char *roux_odbc_pattern_for(const char *name)
{
    return g_strcanon(g_strdup(name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '%');
}

static SQLRETURN call_driver(RouxOdbc *self, SQLHSTMT statement, Listing listing, void *catalog,
                             void *schema, void *table)
{
    SQLSMALLINT catalog_length = catalog ? SQL_NTS : 0, schema_length = schema ? SQL_NTS : 0;
#define OF_TABLE statement, catalog, catalog_length, schema, schema_length, table, SQL_NTS
    switch (listing) {
    case TABLES:
        return ROUX_ODBC_TEXT_CALL(self, SQLTables, OF_TABLE, NULL, 0);
    case COLUMNS:
        return ROUX_ODBC_TEXT_CALL(self, SQLColumns, OF_TABLE, NULL, 0);
    case INDEXES:
        return ROUX_ODBC_TEXT_CALL(self, SQLStatistics, OF_TABLE, SQL_INDEX_ALL, SQL_QUICK);
    default:
        return ROUX_ODBC_TEXT_CALL(self, SQLForeignKeys, OF_TABLE, NULL, 0, NULL, 0, NULL, 0);
    }
#undef OF_TABLE
}

/* A schema is a pattern to some of these functions, so rows of other schemas are left out. */
static json_t *pick_rows(const json_t *rows, Listing listing, const char *schema)
{
    json_t *picked = json_array();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *found = roux_json_cell(rows, i, 1);
        json_t *row = json_array_get(rows, i);
        if (!schema || !found || !*found || g_str_equal(found, schema))
            json_array_append_new(picked,
                                  json_pack("[OO]", json_array_get(row, first_column[listing]),
                                            json_array_get(row, first_column[listing] + 1)));
    }
    return picked;
}

static json_t *ask_driver(RouxOdbc *self, Listing listing, const char *schema, const char *table,
                          RouxError **err)
{
    g_auto(RouxOdbcStatement) statement = roux_odbc_statement_new(self, err);
    if (!statement)
        return NULL;
    g_autofree void *within = roux_odbc_encode(self, schema);
    g_autofree void *name = roux_odbc_encode(self, table);
    bool as_catalog = self->schemas_are_catalogs;
    if (!SQL_SUCCEEDED(
            ROUX_ODBC_WATCHED(self, statement,
                              call_driver(self, statement, listing, as_catalog ? within : NULL,
                                          as_catalog ? NULL : within, name)))) {
        roux_odbc_fail(self, statement, err);
        return NULL;
    }
    g_autoptr(json_t) rows = roux_odbc_collect_take(self, g_steal_pointer(&statement), err);
    return rows ? pick_rows(rows, listing, schema) : NULL;
}

static json_t *ask_database(RouxOdbc *self, const char *form, const char *schema, const char *table,
                            RouxError **err)
{
    g_autofree char *schema_text = roux_odbc_format(self, "%L", schema);
    g_autofree char *table_text = roux_odbc_format(self, "%L", table);
    return roux_odbc_fetch_take(self, roux_odbc_expand(form, schema_text, table_text), err);
}

json_t *roux_odbc_list_tables(RouxOdbc *self, const char *schema, const char *pattern,
                              RouxError **err)
{
    return self->vendor->tables ? ask_database(self, self->vendor->tables, schema, pattern, err)
                                : ask_driver(self, TABLES, schema, pattern, err);
}

bool roux_odbc_is_view(const json_t *tables, size_t row)
{
    return g_strcmp0(roux_json_cell(tables, row, 1), "VIEW") == 0;
}

json_t *roux_odbc_list_columns(RouxOdbc *self, const char *schema, const char *pattern,
                               RouxError **err)
{
    return self->vendor->columns ? ask_database(self, self->vendor->columns, schema, pattern, err)
                                 : ask_driver(self, COLUMNS, schema, pattern, err);
}

json_t *roux_odbc_list_attachments(RouxOdbc *self, const char *schema, const char *table,
                                   RouxError **err)
{
    if (self->vendor->attachments)
        return ask_database(self, self->vendor->attachments, schema, table, err);
    g_autoptr(json_t) parts = ask_driver(self, INDEXES, schema, table, err);
    json_t *indexes = parts ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const char *name = roux_json_cell(parts, i, 1);
        if (name && (i == 0 || g_strcmp0(name, roux_json_cell(parts, i - 1, 1)) != 0))
            json_array_append_new(indexes, json_pack("[ssn]", "index", name));
    }
    return indexes;
}

json_t *roux_odbc_list_children(RouxOdbc *self, const char *schema, const char *table,
                                RouxError **err)
{
    return self->vendor->children ? ask_database(self, self->vendor->children, schema, table, err)
                                  : ask_driver(self, CHILDREN, schema, table, err);
}

json_t *roux_odbc_list_views(RouxOdbc *self, const char *schema, const char *table, RouxError **err)
{
    return self->vendor->views ? ask_database(self, self->vendor->views, schema, table, err)
                               : json_array();
}
