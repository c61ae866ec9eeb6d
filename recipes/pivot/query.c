/* The SQL of a pivot. */
#include "base/type.h"
#include "recipes/pivot/pivot.h"
#include "sql/guess.h"
#include "sql/quote.h"

/* The cast is for what Roux reads as text but takes no collation, such as an enum or a UUID. */
static void write_as_bytes(GString *sql, const RouxDialect *dialect, const char *column)
{
    g_autofree char *name = roux_sql_format(dialect, "%I", column);
    roux_sql_comparable(sql, dialect, name, ROUX_TEXT);
}

static bool is_spelt_as_text(const RouxDialect *dialect, RouxKind kind)
{
    const RouxAffixes *literal = &dialect->literals[kind];
    return g_strcmp0(literal->before, "'") == 0 && g_strcmp0(literal->after, "'") == 0;
}

/* A database that keeps times as text may hold them in any spelling, and no one literal would
 * match them all. */
bool roux_pivot_matches_as_text(const RouxDialect *dialect, const RouxField *on)
{
    return on->type.kind == ROUX_TEXT || is_spelt_as_text(dialect, on->type.kind);
}

static bool is_rounded_when_read(const RouxDialect *dialect, RouxKind kind)
{
    return kind == ROUX_DECIMAL && dialect->max_decimal_digits == ROUX_DOUBLE_DIGITS;
}

/* A value that is read through the key, and written back as a literal, must equal the key. */
char *roux_pivot_key(const RouxDialect *dialect, const RouxField *on)
{
    GString *sql = g_string_new(NULL);
    if (roux_pivot_matches_as_text(dialect, on)) {
        write_as_bytes(sql, dialect, on->name);
    } else if (on->type.kind == ROUX_DOUBLE) { /* the column may be of single precision */
        roux_sql_append(sql, dialect, "CAST(%I AS %s)", on->name,
                        roux_sql_kind_name(dialect, ROUX_DOUBLE));
    } else if (is_rounded_when_read(dialect, on->type.kind)) {
        roux_sql_append(sql, dialect, "ROUND(%I", on->name);
        g_string_append_printf(sql, ", %d)", on->type.scale);
    } else {
        roux_sql_name(sql, dialect, on->name);
    }
    return g_string_free(sql, FALSE);
}

char *roux_pivot_ranking_query(const RouxPivot *pivot)
{
    GString *sql = g_string_new(NULL);
    roux_sql_append(sql, pivot->dialect, "SELECT %s\nFROM %I\nGROUP BY %s\nORDER BY ", pivot->key,
                    pivot->input, pivot->key);
    g_autoptr(GString) rank = g_string_new("(");
    roux_expression_write(rank, pivot->rank_by, NULL);
    g_string_append_c(rank, ')');
    roux_sql_sort_key(sql, pivot->dialect, rank->str, !pivot->rank_by->ascending);
    g_string_append(sql, ", ");
    roux_sql_sort_key(sql, pivot->dialect, pivot->key, false);
    size_t limit = roux_pivot_fetch_limit(pivot);
    if (limit)
        g_string_append_printf(sql, "\n%s", roux_sql_limit(pivot->dialect, limit).text);
    return g_string_free(sql, FALSE);
}

static char *value_condition(const RouxPivot *pivot, const RouxPivotValue *value)
{
    return value->literal ? g_strdup_printf("%s = %s", pivot->key, value->literal)
                          : g_strdup_printf("%s IS NULL", pivot->key);
}

static char *other_condition(const RouxPivot *pivot)
{
    g_autoptr(GString) chosen = g_string_new(NULL);
    bool null_chosen = false;
    for (unsigned i = 0; i < pivot->values->len; i++) {
        const char *literal = g_array_index(pivot->values, RouxPivotValue, i).literal;
        if (literal)
            g_string_append_printf(chosen, "%s%s", chosen->len ? ", " : "", literal);
        else
            null_chosen = true;
    }
    if (chosen->len == 0)
        return null_chosen ? g_strdup_printf("%s IS NOT NULL", pivot->key) : g_strdup("1 = 1");
    /* NULL NOT IN (…) is never true. */
    if (null_chosen)
        return g_strdup_printf("%s NOT IN (%s)", pivot->key, chosen->str);
    return g_strdup_printf("(%s IS NULL OR %s NOT IN (%s))", pivot->key, pivot->key, chosen->str);
}

static void write_filled(GString *sql, const RouxExpression *expression, const char *condition,
                         const char *fill)
{
    g_string_append(sql, fill ? "COALESCE(" : "");
    roux_expression_write(sql, expression, condition);
    if (fill)
        g_string_append_printf(sql, ", %s)", fill);
}

/* Where values decide types, a column of nothing but NULL, or of nothing but the fill, would differ
 * from its neighbours. So those are given the type that the expression has. */
static char *typed_fill(const RouxPivot *pivot, const RouxExpression *expression, const char *fill)
{
    if (!pivot->dialect->typed_by_value)
        return g_strdup(fill);
    RouxKind kind = roux_sql_guess_kind(expression->first, expression->end, pivot->columns);
    bool is_evident = kind == roux_sql_guess_kind(expression->first, expression->end, NULL);
    bool needs_cast =
        fill ? kind == ROUX_DOUBLE && json_is_integer(json_object_get(pivot->options, "fill"))
             : kind != ROUX_TEXT && !is_evident;
    if (!needs_cast)
        return g_strdup(fill);
    return g_strdup_printf("CAST(%s AS %s)", fill ? fill : "NULL",
                           pivot->dialect->type_names[kind]);
}

typedef struct {
    const RouxPivot *pivot;
    GString *sql;
    const GPtrArray *names;
    unsigned n_written;
} SelectList;

static void start_column(SelectList *list)
{
    g_string_append(list->sql, list->n_written++ ? ",\n  " : "\n  ");
}

static void write_columns(SelectList *list, const GPtrArray *expressions, const char *condition,
                          const char *fill)
{
    for (unsigned i = 0; i < expressions->len; i++) {
        const RouxExpression *expression = expressions->pdata[i];
        const char *name = list->names->pdata[list->n_written];
        start_column(list);
        g_autofree char *fallback = typed_fill(list->pivot, expression, fill);
        write_filled(list->sql, expression, condition, fallback);
        roux_sql_append(list->sql, expression->dialect, " AS %I", name);
    }
}

static void write_group_by(GString *sql, const RouxPivot *pivot)
{
    for (size_t i = 0; i < pivot->rows->n_fields; i++)
        roux_sql_append(sql, pivot->dialect, i ? ", %I" : "\nGROUP BY %I",
                        pivot->rows->fields[i].name);
}

/* So that a file comes out the same from every database. */
static void write_order_by(GString *sql, const RouxPivot *pivot)
{
    for (size_t i = 0; i < pivot->rows->n_fields; i++) {
        const RouxField *field = &pivot->rows->fields[i];
        g_string_append(sql, i ? ", " : "\nORDER BY ");
        g_autoptr(GString) key = g_string_new(NULL);
        if (field->type.kind == ROUX_TEXT && !field->inferred)
            write_as_bytes(key, pivot->dialect, field->name);
        else
            roux_sql_name(key, pivot->dialect, field->name);
        roux_sql_sort_key(sql, pivot->dialect, key->str, false);
    }
}

char *roux_pivot_query(const RouxPivot *pivot)
{
    g_autoptr(GPtrArray) names = roux_pivot_column_names(pivot);
    SelectList list = {.pivot = pivot, .sql = g_string_new("SELECT"), .names = names};
    for (size_t i = 0; i < pivot->rows->n_fields; i++) {
        start_column(&list);
        roux_sql_name(list.sql, pivot->dialect, pivot->rows->fields[i].name);
    }
    write_columns(&list, pivot->totals, NULL, NULL);
    for (unsigned i = 0; i < pivot->values->len; i++) {
        g_autofree char *condition =
            value_condition(pivot, &g_array_index(pivot->values, RouxPivotValue, i));
        write_columns(&list, pivot->cells, condition, pivot->fill);
    }
    if (pivot->other) {
        g_autofree char *condition = other_condition(pivot);
        write_columns(&list, pivot->cells, condition, pivot->fill);
    }
    roux_sql_append(list.sql, pivot->dialect, "\nFROM %I", pivot->input);
    write_group_by(list.sql, pivot);
    write_order_by(list.sql, pivot);
    return g_string_free(list.sql, FALSE);
}

char *roux_pivot_trial_query(const RouxPivot *pivot, const RouxExpression *expression,
                             const char *fill)
{
    GString *sql = g_string_new("SELECT ");
    write_filled(sql, expression, NULL, fill);
    roux_sql_append(sql, pivot->dialect, "\nFROM %I", pivot->input);
    write_group_by(sql, pivot);
    g_string_append_printf(sql, " %s", roux_sql_limit(pivot->dialect, 0).text);
    return g_string_free(sql, FALSE);
}
