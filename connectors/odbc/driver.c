#include "connectors/odbc/driver.h"

#include "connectors/odbc/cursor.h"
#include "connectors/odbc/describe.h"

enum { REFETCHES = SQL_GD_BOUND | SQL_GD_ANY_COLUMN };
enum { TYPE_NAME, TYPE_CODE, TYPE_SIZE, TYPE_PARAMETERS = 5, TYPE_IS_UNSIGNED = 9 };

/* The best first. */
static const SQLSMALLINT type_codes[ROUX_N_KINDS][4] = {
    [ROUX_BOOLEAN] = {SQL_BIT},
    [ROUX_INTEGER] = {SQL_BIGINT},
    [ROUX_DOUBLE] = {SQL_DOUBLE, SQL_FLOAT},
    [ROUX_DECIMAL] = {SQL_DECIMAL, SQL_NUMERIC},
    [ROUX_TEXT] = {SQL_WLONGVARCHAR, SQL_LONGVARCHAR, SQL_WVARCHAR, SQL_VARCHAR},
    [ROUX_DATE] = {SQL_TYPE_DATE},
    [ROUX_TIMESTAMP] = {SQL_TYPE_TIMESTAMP},
    [ROUX_TIMESTAMPTZ] = {SQL_TYPE_TIMESTAMP},
    [ROUX_BLOB] = {SQL_LONGVARBINARY, SQL_VARBINARY},
};

const char *roux_odbc_info(RouxOdbc *self, SQLUSMALLINT which)
{
    char text[1024] = "";
    SQLGetInfo(self->link, which, text, sizeof text, NULL);
    return g_string_chunk_insert(self->strings, text);
}

static unsigned small_info(const RouxOdbc *self, SQLUSMALLINT which)
{
    SQLUSMALLINT value = 0;
    SQLGetInfo(self->link, which, &value, sizeof value, NULL);
    return value;
}

static unsigned mask_info(const RouxOdbc *self, SQLUSMALLINT which)
{
    SQLUINTEGER value = 0;
    SQLGetInfo(self->link, which, &value, sizeof value, NULL);
    return value;
}

static int64_t number_at(const json_t *types, size_t row, size_t column)
{
    const char *text = roux_json_cell(types, row, column);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

static bool holds(const RouxOdbc *self, const json_t *types, size_t row, RouxKind kind)
{
    const RouxOdbcTypeRule *rule = roux_odbc_type_rule(self, roux_json_cell(types, row, TYPE_NAME));
    bool is_unsigned = kind == ROUX_INTEGER && number_at(types, row, TYPE_IS_UNSIGNED);
    return !is_unsigned && (rule ? rule->kind == kind : kind != ROUX_TIMESTAMPTZ);
}

static const char *spell_type(RouxOdbc *self, const json_t *types, size_t row, RouxKind kind)
{
    const char *parameters = roux_json_cell(types, row, TYPE_PARAMETERS);
    g_autoptr(GString) name = g_string_new(roux_json_cell(types, row, TYPE_NAME));
    if (kind == ROUX_DECIMAL)
        self->dialect.max_decimal_digits = (int)number_at(types, row, TYPE_SIZE);
    else if (parameters && *parameters && roux_kind_has_bytes(kind))
        g_string_append_printf(name, "(%s)", roux_json_cell(types, row, TYPE_SIZE));
    else if (parameters && *parameters && (kind == ROUX_TIMESTAMP || kind == ROUX_TIMESTAMPTZ))
        g_string_append(name, "(6)");
    return g_string_chunk_insert(self->strings, name->str);
}

static const char *find_type(RouxOdbc *self, const json_t *types, RouxKind kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(*type_codes) && type_codes[kind][i]; i++)
        for (size_t row = 0; row < json_array_size(types); row++)
            if (number_at(types, row, TYPE_CODE) == type_codes[kind][i] &&
                holds(self, types, row, kind))
                return spell_type(self, types, row, kind);
    return NULL;
}

/* For a database of which nothing is known. */
static bool learn_dialect(RouxOdbc *self, RouxError **err)
{
    RouxDialect *dialect = &self->dialect;
    dialect->name = self->base.server;
    dialect->max_name_bytes = small_info(self, SQL_MAX_COLUMN_NAME_LEN);
    dialect->max_columns = small_info(self, SQL_MAX_COLUMNS_IN_TABLE);
    dialect->backslash_strings =
        !roux_odbc_run(self, "SELECT '\\'", NULL) && roux_odbc_run(self, "SELECT '\\\\'", NULL);
    char quote = *roux_odbc_info(self, SQL_IDENTIFIER_QUOTE_CHAR);
    self->name_quote = (char)(g_ascii_ispunct(quote) ? quote : '"');

    g_auto(RouxOdbcStatement) statement = roux_odbc_statement_new(self, err);
    if (!statement || !SQL_SUCCEEDED(SQLGetTypeInfo(statement, SQL_ALL_TYPES)))
        return statement && roux_odbc_fail(self, statement, err);
    g_autoptr(json_t) types = roux_odbc_collect_take(self, g_steal_pointer(&statement), err);
    for (int kind = 0; types && kind < ROUX_N_KINDS; kind++)
        dialect->type_names[kind] = self->column_types[kind] = find_type(self, types, kind);
    if (!self->column_types[ROUX_TIMESTAMP]) /* a driver may list only the one with a zone */
        self->column_types[ROUX_TIMESTAMP] = roux_sql_kind_name(dialect, ROUX_TIMESTAMP);
    return types != NULL;
}

static void adopt_types(RouxOdbc *self)
{
    for (int kind = 0; kind < ROUX_N_KINDS; kind++) {
        const char *own = self->vendor->column_types[kind];
        self->column_types[kind] = own ? own : roux_sql_kind_name(&self->dialect, kind);
    }
}

bool roux_odbc_ask_driver(RouxOdbc *self, RouxError **err)
{
    const RouxOdbcVendor *vendor = self->vendor;
    unsigned transactions = small_info(self, SQL_TXN_CAPABLE);
    self->has_transactions = transactions != SQL_TC_NONE;
    self->can_fetch_rest = (mask_info(self, SQL_GETDATA_EXTENSIONS) & REFETCHES) == REFETCHES;
    bool calls_them_schemas = mask_info(self, SQL_SCHEMA_USAGE);
    self->schemas_are_catalogs = !calls_them_schemas && mask_info(self, SQL_CATALOG_USAGE);
    self->has_schemas = vendor->use_schema && (calls_them_schemas || self->schemas_are_catalogs);
    g_autofree char *address = g_strjoin("/", roux_odbc_info(self, SQL_SERVER_NAME),
                                         roux_odbc_info(self, SQL_DATABASE_NAME), NULL);
    self->address = g_string_chunk_insert(self->strings, address);
    self->base.server = roux_odbc_info(self, SQL_DBMS_NAME);
    self->base.guarantees = (RouxGuarantees){
        .whole_swap = transactions == SQL_TC_ALL || vendor->swap,
        .one_commit = transactions == SQL_TC_ALL,
        .shared_locks = vendor->try_lock != NULL,
        .guards_attachments = vendor->attachments && vendor->views,
        .enforces_read_only = vendor->read_only != NULL,
        .amends = self->has_transactions && vendor->is_tamed,
    };
    if (vendor->dialect == &roux_odbc_standard_dialect)
        return learn_dialect(self, err);
    adopt_types(self);
    return true;
}
