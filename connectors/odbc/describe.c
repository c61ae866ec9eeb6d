#include "connectors/odbc/describe.h"

#include "base/type.h"
#include "sql/guess.h"

enum { MAX_NAME_CHARACTERS = 1024, PRINTED_BYTES = 128, BYTES_PER_CHARACTER = 4 };

/* What the driver says of one column. */
typedef struct {
    char *name, *type_name;
    SQLSMALLINT code, digits;
    SQLULEN size;
    SQLLEN is_unsigned;
    bool is_computed;
} Column;

const RouxOdbcTypeRule *roux_odbc_type_rule(const RouxOdbc *self, const char *type_name)
{
    g_autofree char *folded = g_ascii_strdown(type_name ? type_name : "", -1);
    for (const RouxOdbcTypeRule *rule = self->vendor->types; rule && rule->pattern; rule++)
        if (g_pattern_match_simple(rule->pattern, folded))
            return rule;
    return NULL;
}

static RouxKind kind_of_code(SQLSMALLINT code)
{
    switch (code) {
    case SQL_BIT:
        return ROUX_BOOLEAN;
    case SQL_TINYINT:
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
        return ROUX_INTEGER;
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE:
        return ROUX_DOUBLE;
    case SQL_DECIMAL:
    case SQL_NUMERIC:
        return ROUX_DECIMAL;
    case SQL_TYPE_DATE:
        return ROUX_DATE;
    case SQL_TYPE_TIMESTAMP:
        return ROUX_TIMESTAMP;
    case SQL_BINARY:
    case SQL_VARBINARY:
    case SQL_LONGVARBINARY:
        return ROUX_BLOB;
    default:
        return ROUX_TEXT;
    }
}

static char *text_attribute(const RouxOdbc *self, SQLHSTMT statement, SQLUSMALLINT number,
                            SQLUSMALLINT which)
{
    SQLWCHAR text[MAX_NAME_CHARACTERS + 1] = {0};
    SQLSMALLINT length = 0;
    ROUX_ODBC_TEXT_CALL(self, SQLColAttribute, statement, number, which, text,
                        MAX_NAME_CHARACTERS * sizeof *text, &length, NULL);
    return roux_odbc_decode(self, text);
}

static Column ask_column(const RouxOdbc *self, SQLHSTMT statement, SQLUSMALLINT number)
{
    Column column = {text_attribute(self, statement, number, SQL_DESC_LABEL),
                     .type_name = text_attribute(self, statement, number, SQL_DESC_TYPE_NAME)};
    SQLWCHAR name[MAX_NAME_CHARACTERS + 1];
    SQLSMALLINT length = 0, nullable = 0;
    ROUX_ODBC_TEXT_CALL(self, SQLDescribeCol, statement, number, (void *)name, MAX_NAME_CHARACTERS,
                        &length, &column.code, &column.size, &column.digits, &nullable);
    SQLColAttribute(statement, number, SQL_DESC_UNSIGNED, NULL, 0, NULL, &column.is_unsigned);
    SQLLEN scale = column.digits;
    if (self->vendor->scale_attribute)
        SQLColAttribute(statement, number, (SQLUSMALLINT)self->vendor->scale_attribute, NULL, 0,
                        NULL, &scale);
    column.digits = (SQLSMALLINT)scale;
    g_autofree char *table = text_attribute(self, statement, number, SQL_DESC_BASE_TABLE_NAME);
    column.is_computed = !*table;
    return column;
}

/* A sum has as many digits as it might ever need, which is more than other databases can take. */
static void size_decimal(const RouxOdbc *self, const Column *column, RouxField *field)
{
    bool is_sane = column->size > 0 && column->size <= ROUX_MAX_DECIMAL_DIGITS &&
                   column->digits >= 0 && (SQLULEN)column->digits <= column->size;
    if (self->dialect.typed_by_value && (!is_sane || column->size > ROUX_DOUBLE_DIGITS)) {
        *field = (RouxField){field->name, roux_type(ROUX_DOUBLE), true};
        return;
    }
    bool is_unsized = !is_sane || column->size == (SQLULEN)self->vendor->unsized_precision;
    field->inferred = is_unsized || (column->is_computed && column->size > ROUX_DOUBLE_DIGITS);
    field->type = field->inferred ? roux_type_decimal_for(1, is_unsized ? 0 : column->digits)
                                  : (RouxType){ROUX_DECIMAL, (int16_t)column->size, column->digits};
}

/* Where no C type holds every value unchanged, it comes as text. */
static RouxOdbcFetch fetch_for(const RouxOdbc *self, const Column *column, RouxKind kind)
{
    bool is_long = column->code == SQL_LONGVARCHAR || column->code == SQL_WLONGVARCHAR ||
                   column->code == SQL_LONGVARBINARY || column->size > G_MAXINT32;
    if (self->dialect.typed_by_value)
        return (RouxOdbcFetch){ROUX_TEXT, 0};
    if (column->code == SQL_BIT)
        return (RouxOdbcFetch){ROUX_BOOLEAN, 0};
    if (kind == ROUX_BOOLEAN ||
        (kind == ROUX_INTEGER && !(column->code == SQL_BIGINT && column->is_unsigned)))
        return (RouxOdbcFetch){ROUX_INTEGER, 0};
    if (kind == ROUX_DOUBLE && column->code != SQL_REAL)
        return (RouxOdbcFetch){ROUX_DOUBLE, 0};
    if (kind == ROUX_TEXT || kind == ROUX_BLOB)
        return (RouxOdbcFetch){kind, is_long ? 0 : column->size * BYTES_PER_CHARACTER};
    return (RouxOdbcFetch){ROUX_TEXT,
                           PRINTED_BYTES + (kind == ROUX_DECIMAL ? 2 * column->size : 0)};
}

static void add_column(RouxOdbcShape *shape, const Column *column)
{
    const RouxOdbc *self = shape->odbc;
    const RouxOdbcTypeRule *rule = roux_odbc_type_rule(self, column->type_name);
    RouxKind kind = rule ? rule->kind : kind_of_code(column->code);
    size_t index = shape->schema->n_fields;
    RouxField *field = roux_schema_add(shape->schema, column->name, roux_type(kind));
    field->inferred = self->dialect.typed_by_value && column->is_computed;
    if (kind == ROUX_DECIMAL)
        size_decimal(self, column, field);
    /* The driver's word for a column without a declared type. */
    field->inferred |= self->dialect.typed_by_value && g_str_equal(column->type_name, "varchar");
    shape->fetches[index] = fetch_for(self, column, kind);
    shape->garbled[index] = rule && rule->garbled;
    shape->untyped[index] = g_str_equal(column->type_name, "null");
}

RouxOdbcShape *roux_odbc_shape_of(RouxOdbc *self, SQLHSTMT statement, RouxError **err)
{
    SQLSMALLINT n = 0;
    if (!SQL_SUCCEEDED(ROUX_ODBC_WATCHED(self, statement, SQLNumResultCols(statement, &n)))) {
        roux_odbc_fail(self, statement, err);
        return NULL;
    }
    RouxOdbcShape *shape = g_new(RouxOdbcShape, 1);
    *shape = (RouxOdbcShape){
        roux_schema_new(),         g_new(RouxOdbcFetch, n),         g_new(bool, n), g_new(bool, n),
        .single = g_new0(bool, n), .signature = g_string_new(NULL), .odbc = self};
    for (int i = 1; i <= n; i++) {
        Column column = ask_column(self, statement, (SQLUSMALLINT)i);
        add_column(shape, &column);
        g_string_append_printf(shape->signature, "%s %s %lu %d,", column.name, column.type_name,
                               (unsigned long)column.size, column.digits);
        g_free(column.name);
        g_free(column.type_name);
    }
    return shape;
}

/* Makes them again, since altering a table would end a transaction. */
static bool widen_pages(RouxOdbcShape *shape, const char *query, RouxError **err)
{
    RouxOdbc *self = shape->odbc;
    g_autoptr(GString) doubles = g_string_new(NULL);
    for (size_t i = 0; i < shape->schema->n_fields; i++) {
        if (!shape->single[i])
            continue;
        g_autofree char *column = roux_odbc_format(self, ", %I %s", shape->schema->fields[i].name,
                                                   self->column_types[ROUX_DOUBLE]);
        g_string_append(doubles, column);
    }
    if (doubles->len == 0)
        return true;
    roux_odbc_drop_pages(shape);
    shape->has_pages = roux_odbc_run_take(
        self, roux_odbc_expand(self->vendor->paging->create, ROUX_ODBC_PAGES, query, doubles->str),
        err);
    return shape->has_pages;
}

/* A table with the query's columns also has what a result does not tell: their whole types, and
 * the comment by which Roux marks a type that the database lacks. */
static bool make_pages(RouxOdbcShape *shape, const char *query, RouxError **err)
{
    RouxOdbc *self = shape->odbc;
    const RouxOdbcPaging *paging = self->vendor->paging;
    g_autoptr(RouxError) refusal = NULL;
    shape->has_pages = roux_odbc_run_take(
        self, roux_odbc_expand(paging->create, ROUX_ODBC_PAGES, query, ""), &refusal);
    if (!shape->has_pages)
        return refusal->code == ROUX_ERROR_SQL || roux_error_take(err, g_steal_pointer(&refusal));
    g_autoptr(json_t) rows =
        roux_odbc_fetch_take(self, roux_odbc_expand(paging->declarations, ROUX_ODBC_PAGES), err);
    for (size_t i = 0; rows && i < shape->schema->n_fields; i++) {
        RouxType *type = &shape->schema->fields[i].type;
        const RouxOdbcTypeRule *rule =
            roux_odbc_type_rule(self, roux_json_cell(rows, i, paging->type_at));
        bool is_marked = g_strcmp0(roux_json_cell(rows, i, paging->comment_at),
                                   roux_type_name(roux_type(ROUX_TIMESTAMPTZ)).text) == 0;
        if (rule)
            *type = roux_type(rule->kind);
        else if (is_marked && type->kind == ROUX_TIMESTAMP)
            *type = roux_type(ROUX_TIMESTAMPTZ);
        shape->single[i] =
            g_regex_match_simple(paging->single, roux_json_cell(rows, i, paging->type_at), 0, 0);
    }
    return rows && widen_pages(shape, query, err);
}

static RouxOdbcShape *ask_driver(RouxOdbc *self, const char *query, RouxError **err)
{
    g_auto(RouxOdbcStatement) statement = roux_odbc_prepare(self, query, err);
    return statement ? roux_odbc_shape_of(self, statement, err) : NULL;
}

bool roux_odbc_shape_is_outdated(const RouxOdbcShape *shape, const char *query)
{
    g_autoptr(RouxOdbcShape) now = ask_driver(shape->odbc, query, NULL);
    return now && !g_string_equal(now->signature, shape->signature);
}

RouxOdbcShape *roux_odbc_describe(RouxOdbc *self, const char *query, RouxError **err)
{
    const RouxOdbcPaging *paging = self->vendor->paging;
    if (self->vendor->refresh)
        json_decref(roux_odbc_fetch_take(self, g_strdup(self->vendor->refresh), NULL));
    g_autoptr(RouxOdbcShape) shape = ask_driver(self, query, err);
    if (!shape || (paging && paging->create && !make_pages(shape, query, err))) {
        roux_odbc_blame(self, query, err);
        return NULL;
    }
    if (self->dialect.typed_by_value)
        roux_sql_guess_result(&self->dialect, query, shape->schema);
    return g_steal_pointer(&shape);
}

RouxSchema *roux_odbc_describe_schema(RouxOdbc *self, const char *query, RouxError **err)
{
    g_autoptr(RouxOdbcShape) shape = roux_odbc_describe(self, query, err);
    return shape ? g_steal_pointer(&shape->schema) : NULL;
}

void roux_odbc_drop_pages(RouxOdbcShape *shape)
{
    if (shape->has_pages)
        roux_odbc_clean_up_take(
            shape->odbc, roux_odbc_expand(shape->odbc->vendor->paging->drop, ROUX_ODBC_PAGES));
    shape->has_pages = false;
}

void roux_odbc_shape_free(RouxOdbcShape *shape)
{
    if (!shape)
        return;
    roux_odbc_drop_pages(shape);
    roux_schema_free(shape->schema);
    g_string_free(shape->signature, true);
    g_free(shape->fetches);
    g_free(shape->garbled);
    g_free(shape->untyped);
    g_free(shape->single);
    g_free(shape);
}
