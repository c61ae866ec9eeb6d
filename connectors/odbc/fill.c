#include "connectors/odbc/fill.h"

#include "base/reader.h"
#include "base/spool.h"
#include "base/type.h"
#include "connectors/common/cast.h"
#include "connectors/odbc/describe.h"
#include "connectors/odbc/load.h"
#include "connectors/odbc/query.h"

#define SCRATCH "\"_roux_scratch\""

typedef struct {
    RouxOdbc *odbc;
    const char *table_sql;
    const RouxSchema *types;
    RouxSchema *source; /* the columns of the query */
    int64_t n_rows;
} Filling;

static RouxSchema *fill_through_roux(Filling *filling, const char *query, RouxError **err)
{
    RouxOdbc *self = filling->odbc;
    g_autoptr(RouxReader) rows = roux_spool_all_take(
        roux_reader_settle_take(roux_odbc_query(&self->base, query, err), filling->types, err),
        err);
    bool loaded = rows && roux_odbc_create_table(self, filling->table_sql, rows->schema, err) &&
                  roux_odbc_load(self, filling->table_sql, rows, &filling->n_rows, err);
    return loaded ? roux_schema_copy(rows->schema) : NULL;
}

/* Whether the database's INSERT converts as Roux does, or else fails. */
static bool can_assign(const RouxOdbc *self, RouxType from, RouxType to)
{
    if (roux_type_equal(from, to))
        return true;
    if (!self->vendor->is_tamed)
        return false;
    switch (to.kind) {
    case ROUX_BOOLEAN:
        return from.kind == ROUX_INTEGER && self->vendor->booleans_are_integers;
    case ROUX_INTEGER:
        return from.kind == ROUX_DECIMAL && from.scale == 0;
    case ROUX_DOUBLE:
        return from.kind == ROUX_DECIMAL;
    case ROUX_DECIMAL:
        return from.kind == ROUX_INTEGER || from.kind == ROUX_DECIMAL;
    case ROUX_TIMESTAMP:
    case ROUX_TIMESTAMPTZ:
        return from.kind >= ROUX_DATE && from.kind <= ROUX_TIMESTAMPTZ;
    default:
        return false;
    }
}

static bool check_boolean(const Filling *filling, const char *column, RouxError **err)
{
    RouxOdbc *self = filling->odbc;
    g_autoptr(json_t) misfit =
        roux_odbc_fetch_take(self,
                             roux_odbc_format(self, "SELECT MAX(%I) FROM %s WHERE %I NOT IN (0, 1)",
                                              column, filling->table_sql, column),
                             err);
    const char *value = roux_json_cell(misfit, 0, 0);
    return misfit &&
           (!value || roux_cast_fail(column, roux_type(ROUX_BOOLEAN), value, strlen(value), err));
}

static bool insert_query(Filling *filling, const char *query, RouxError **err)
{
    RouxOdbc *self = filling->odbc;
    g_autofree char *sql = g_strconcat("INSERT INTO ", filling->table_sql, " ", query, NULL);
    g_auto(RouxOdbcStatement) statement = roux_odbc_execute(self, sql, err);
    SQLLEN n_rows = 0;
    if (statement)
        SQLRowCount(statement, &n_rows);
    filling->n_rows = MAX(n_rows, 0);
    /* A function that is interrupted may just return, and its statement succeed. */
    return statement && roux_monitor_check(self->base.monitor, err);
}

static RouxSchema *fill_by_insert(Filling *filling, const char *query, RouxError **err)
{
    RouxOdbc *self = filling->odbc;
    g_autoptr(RouxSchema) target = roux_schema_declare(filling->source, filling->types, err);
    if (!target)
        return NULL;
    for (size_t i = 0; i < target->n_fields; i++)
        if (!can_assign(self, filling->source->fields[i].type, target->fields[i].type))
            return fill_through_roux(filling, query, err);
    if (!roux_odbc_create_table(self, filling->table_sql, target, err) ||
        !insert_query(filling, query, err))
        return NULL;
    for (size_t i = 0; self->vendor->booleans_are_integers && i < target->n_fields; i++)
        if (target->fields[i].type.kind == ROUX_BOOLEAN &&
            !check_boolean(filling, target->fields[i].name, err))
            return NULL;
    return g_steal_pointer(&target);
}

static bool size_decimal(RouxOdbc *self, RouxField *field, RouxError **err)
{
    g_autofree char *name = roux_odbc_format(self, "%I", field->name);
    g_autofree char *scale = self->vendor->scale_of ? roux_odbc_expand(self->vendor->scale_of, name)
                                                    : g_strdup_printf("%d", field->type.scale);
    g_autoptr(json_t) extent = roux_odbc_fetch_take(
        self, g_strdup_printf("SELECT MAX(ABS(%s)), MAX(%s) FROM " SCRATCH, name, scale), err);
    const char *largest = roux_json_cell(extent, 0, 0), *digits = roux_json_cell(extent, 0, 1);
    if (largest && digits)
        field->type = roux_type_decimal_for((int)strcspn(largest, "."),
                                            (int)g_ascii_strtoll(digits, NULL, 10));
    return extent != NULL;
}

/* A computed decimal gets the digits that its values need, so they are worked out first. */
static RouxSchema *fill_by_way_of_scratch(Filling *filling, const char *query, RouxError **err)
{
    RouxOdbc *self = filling->odbc;
    if (!roux_odbc_run_take(self, roux_odbc_expand(self->vendor->copy_query, SCRATCH, query), err))
        return NULL;
    bool sized = true;
    for (size_t i = 0; sized && i < filling->source->n_fields; i++)
        sized = !filling->source->fields[i].inferred ||
                size_decimal(self, &filling->source->fields[i], err);
    RouxSchema *schema = sized ? fill_by_insert(filling, "SELECT * FROM " SCRATCH, err) : NULL;
    roux_odbc_clean_up_take(self, g_strdup("DROP TABLE " SCRATCH));
    return schema;
}

/* A bare NULL is of whatever type it is declared to be. */
static RouxSchema *source_of(const RouxOdbcShape *shape, const RouxSchema *types)
{
    RouxSchema *source = roux_schema_copy(shape->schema);
    for (size_t i = 0; types && i < source->n_fields; i++) {
        long declared = roux_schema_find(types, source->fields[i].name);
        if (shape->untyped[i] && declared >= 0)
            source->fields[i].type = types->fields[declared].type;
    }
    return source;
}

RouxSchema *roux_odbc_fill(RouxOdbc *self, const char *table_sql, const char *query,
                           const RouxSchema *types, int64_t *n_rows, RouxError **err)
{
    g_autoptr(RouxOdbcShape) shape = roux_odbc_describe(self, query, err);
    if (!shape || !roux_schema_check_distinct(shape->schema, err))
        return NULL;
    roux_odbc_drop_pages(shape);
    g_autoptr(RouxSchema) source = source_of(shape, types);
    bool any_inferred = false;
    for (size_t i = 0; i < source->n_fields; i++)
        any_inferred |= source->fields[i].inferred;

    Filling filling = {self, table_sql, types, source, 0};
    g_autoptr(RouxSchema) schema = NULL;
    if (self->dialect.typed_by_value || (any_inferred && !self->vendor->copy_query))
        schema = fill_through_roux(&filling, query, err);
    else
        schema = (any_inferred ? fill_by_way_of_scratch : fill_by_insert)(&filling, query, err);
    if (schema && roux_odbc_shape_is_outdated(shape, query)) {
        roux_error_set(err, ROUX_ERROR_SQL, "the query's columns changed while it ran");
        roux_error_hint(err, "Somebody has replaced a table that it reads. Build again.");
        return NULL;
    }
    *n_rows = filling.n_rows;
    return g_steal_pointer(&schema);
}
