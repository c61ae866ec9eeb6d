/* Roux's types as SQLite declares them, and back. */
#include "connectors/sqlite/database.h"

#include "base/type.h"
#include "connectors/sqlite/functions.h"
#include "sql/guess.h"
#include "udf/udf.h"

const RouxDialect roux_sqlite_dialect = {
    .name = "SQLite",
    .bracket_names = true,
    .backtick_names = true,
    .names_ignore_case = true,
    .ctes_see_all = true,
    .materializes = true,
    .scope_check = "EXPLAIN ",
    .max_cte_copies = 500,
    .row_limit = {"LIMIT ", ""},
    .assigns_rows = true,
    .max_columns = 2000,
    .max_decimal_digits = ROUX_DOUBLE_DIGITS,
    /* A second word sets the affinity. Under a bare DECIMAL, 5.00 is stored as an integer and
     * halves to 2; under a bare DATE, no day is less than '2027'. */
    .type_names =
        {
            [ROUX_BOOLEAN] = "BOOLEAN",
            [ROUX_INTEGER] = "INTEGER",
            [ROUX_DOUBLE] = "REAL",
            [ROUX_DECIMAL] = "DECIMAL REAL",
            [ROUX_TEXT] = "TEXT",
            [ROUX_DATE] = "DATE TEXT",
            [ROUX_TIMESTAMP] = "TIMESTAMP TEXT",
            [ROUX_TIMESTAMPTZ] = "TIMESTAMPTZ TEXT",
            [ROUX_BLOB] = "BLOB",
        },
    .literals =
        {
            [ROUX_DOUBLE] = {"", ""},
            [ROUX_DATE] = {"'", "'"},
            [ROUX_TIMESTAMP] = {"'", "'"},
            [ROUX_TIMESTAMPTZ] = {"'", "'"},
            [ROUX_BLOB] = {"x'", "'"},
        },
    .infinity = "9e999",
    .byte_order = {"", " COLLATE BINARY"},
    .own_schema = "main",
    .typed_by_value = true,
    .functions = roux_sqlite_functions,
    .fence = "LIMIT -1 OFFSET 0",
};

/* The first pattern that matches a declaration decides. From INT on, they are SQLite's own rules
 * for affinity. */
static const struct {
    const char *pattern;
    RouxKind kind;
} declarations[] = {
    {"BOOL%", ROUX_BOOLEAN},
    {"TIMESTAMPTZ%", ROUX_TIMESTAMPTZ},
    {"TIMESTAMP% WITH TIME ZONE", ROUX_TIMESTAMPTZ},
    {"TIMESTAMP%", ROUX_TIMESTAMP},
    {"DATETIME%", ROUX_TIMESTAMP},
    {"DATE%", ROUX_DATE},
    {"DECIMAL%", ROUX_DECIMAL},
    {"NUMERIC%", ROUX_DECIMAL},
    {"%INT%", ROUX_INTEGER},
    {"%CHAR%", ROUX_TEXT},
    {"%CLOB%", ROUX_TEXT},
    {"%TEXT%", ROUX_TEXT},
    {"%BLOB%", ROUX_BLOB},
    {"%REAL%", ROUX_DOUBLE},
    {"%FLOA%", ROUX_DOUBLE},
    {"%DOUB%", ROUX_DOUBLE},
};

/* Without digits, or with more than a REAL holds, it is only a hint that values are numbers. */
static void declare_decimal(RouxField *field, const char *declaration)
{
    g_autofree char *name = g_strconcat("decimal", strchr(declaration, '('), NULL);
    if (!strchr(name, '(') || !roux_type_parse(name, &field->type, NULL) ||
        field->type.precision > ROUX_DOUBLE_DIGITS) {
        field->type = roux_type(ROUX_DOUBLE);
        field->inferred = true;
    }
}

static void declare(RouxField *field, const char *declaration)
{
    for (size_t i = 0; declaration && i < G_N_ELEMENTS(declarations); i++) {
        if (sqlite3_strlike(declarations[i].pattern, declaration, 0) == 0) {
            field->type = roux_type(declarations[i].kind);
            if (field->type.kind == ROUX_DECIMAL)
                declare_decimal(field, declaration);
            return;
        }
    }
    field->inferred = true;
}

/* SQLite lets any column hold any value, so a declaration is a promise only where Roux made it. */
static bool roux_filled(RouxSqlite *self, const char *schema, const char *table)
{
    if (g_strcmp0(schema, "temp") == 0) {
        g_autofree char *key = g_ascii_strdown(table, -1);
        return g_hash_table_contains(self->temporaries, key);
    }
    return g_strcmp0(schema, "main") == 0 && roux_sqlite_owns(self, table);
}

static bool all_roux_filled(RouxSqlite *self, sqlite3_stmt *statement)
{
    const char *last_schema = NULL;
    const char *last_table = NULL;
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *schema = sqlite3_column_database_name(statement, i);
        const char *table = sqlite3_column_table_name(statement, i);
        bool seen = i && g_strcmp0(schema, last_schema) == 0 && g_strcmp0(table, last_table) == 0;
        if (!seen && !roux_filled(self, schema, table))
            return false;
        last_schema = schema;
        last_table = table;
    }
    return true;
}

/* A UNION, even deep in a view, reports the declarations of just one of its arms. */
static bool may_be_compound(RouxSqlite *self, sqlite3_stmt *statement)
{
    static const char *const signs[] = {"COMPOUND*", "MERGE*", "RECURSIVE*", "*CONSTANT ROWS"};
    enum { DETAIL = 3 };
    char *sql = g_strconcat("EXPLAIN QUERY PLAN ", sqlite3_sql(statement), NULL);
    g_autoptr(GPtrArray) plan = roux_sqlite_list_take(self, sql, DETAIL, NULL);
    for (size_t i = 0; plan && i < plan->len; i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(signs); j++) {
            if (sqlite3_strglob(signs[j], plan->pdata[i]) == 0)
                return true;
        }
    }
    return !plan;
}

/* SQLite declares nothing for a function's result. */
static void declare_udf_results(const RouxSqlite *self, const char *sql, RouxSchema *schema)
{
    g_autoptr(GPtrArray) functions = roux_sql_guess_functions(&roux_sqlite_dialect, sql, schema);
    for (size_t i = 0; i < schema->n_fields; i++) {
        RouxField *field = &schema->fields[i];
        const char *name = field->inferred ? functions->pdata[i] : NULL;
        const RouxUdf *udf = name ? roux_udf_find(self->udfs, name, NULL) : NULL;
        if (!udf)
            continue;
        field->type = udf->returns;
        field->inferred = false;
        if (field->type.kind == ROUX_DECIMAL)
            declare_decimal(field, roux_type_name(udf->returns).text);
    }
}

RouxSchema *roux_sqlite_describe(RouxSqlite *self, sqlite3_stmt *statement, bool *settled)
{
    bool all_declared = true;
    RouxSchema *schema = roux_schema_new();
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        RouxField *field =
            roux_schema_add(schema, sqlite3_column_name(statement, i), roux_type(ROUX_TEXT));
        declare(field, sqlite3_column_decltype(statement, i));
        all_declared = all_declared && !field->inferred;
    }
    if (!all_declared && self->udfs && *self->udfs)
        declare_udf_results(self, sqlite3_sql(statement), schema);
    if (!all_declared) /* for the columns that turn out to have no value */
        roux_sql_guess_result(&roux_sqlite_dialect, sqlite3_sql(statement), schema);
    *settled = schema->n_fields == 0 || (all_declared && all_roux_filled(self, statement) &&
                                         !may_be_compound(self, statement));
    return schema;
}
