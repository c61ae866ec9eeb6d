#include "eventstore/archive/where.h"

#include "sql/quote.h"

#define ALWAYS "1 = 1"
#define NEVER "1 = 0"

/* Longer or deeper conditions are left to the engine, as databases have limits of their own. */
enum { MAX_TERMS = 100, MAX_DEPTH = 6 };

static bool is_constant(const RouxExpr *expr)
{
    for (size_t i = 0; i < expr->n_args; i++)
        if (!is_constant(expr->args[i]))
            return false;
    return expr->op != ROUX_OP_FIELD && expr->op != ROUX_OP_UDF && !expr->is_volatile;
}

static RouxDatum evaluate(void *scalars, const RouxExpr *expr)
{
    return expr->op == ROUX_OP_CONSTANT ? expr->value
                                        : roux_scalar_evaluate(scalars, expr, evaluate, scalars);
}

RouxDatum roux_archive_constant(const RouxArchiveSql *self, const RouxExpr *expr)
{
    RouxDatum value = is_constant(expr) ? evaluate(self->scalars, expr) : (RouxDatum){0};
    return value.kind == ROUX_DATUM_FAULT ? (RouxDatum){0} : value;
}

static RouxOp mirror(RouxOp op)
{
    switch (op) {
    case ROUX_OP_LESS:
        return ROUX_OP_GREATER;
    case ROUX_OP_GREATER:
        return ROUX_OP_LESS;
    case ROUX_OP_AT_MOST:
        return ROUX_OP_AT_LEAST;
    case ROUX_OP_AT_LEAST:
        return ROUX_OP_AT_MOST;
    default:
        return op;
    }
}

bool roux_archive_comparison(const RouxArchiveSql *self, RouxOp op, const RouxExpr *left,
                             const RouxExpr *right, RouxComparison *found)
{
    if (left->op != ROUX_OP_FIELD)
        return right->op == ROUX_OP_FIELD &&
               roux_archive_comparison(self, mirror(op), right, left, found);
    *found = (RouxComparison){left->name, op, roux_archive_constant(self, right)};
    if (!found->constant.kind || !g_str_equal(left->name, ROUX_TIME_FIELD))
        return found->constant.kind != ROUX_DATUM_NULL;
    found->constant = roux_scalar_align(self->scalars, found->constant, ROUX_DATUM_TIME);
    return found->constant.kind == ROUX_DATUM_TIME;
}

const char *roux_archive_operand(const RouxArchiveSql *self, const char *field, RouxHeld held)
{
    if (g_str_equal(field, ROUX_TIME_FIELD))
        return held == ROUX_HELD_INTEGER ? ROUX_ARCHIVE_TIME : NULL;
    return roux_archive_column(self->archive, field, held);
}

/* Not a fraction, which a database may round otherwise as it reads it. */
bool roux_comparison_is_exact(const RouxComparison *comparison)
{
    RouxDatum constant = comparison->constant;
    return g_str_equal(comparison->field, ROUX_TIME_FIELD) ||
           (constant.kind == ROUX_DATUM_INTEGER && constant.i64 < INT64_C(1) << 53 &&
            constant.i64 > -(INT64_C(1) << 53));
}

static void test_column(const RouxArchiveSql *self, const RouxComparison *comparison, RouxHeld held,
                        const char *column, GString *sql)
{
    static const char *const signs[] = {
        [ROUX_OP_EQUAL] = "=",    [ROUX_OP_NOT_EQUAL] = "<>", [ROUX_OP_LESS] = "<",
        [ROUX_OP_AT_MOST] = "<=", [ROUX_OP_GREATER] = ">",    [ROUX_OP_AT_LEAST] = ">=",
        [ROUX_OP_IS] = "="};
    RouxDatum constant = comparison->constant;
    g_autofree char *name = roux_sql_format(self->dialect, "%I", column);
    if (held <= ROUX_HELD_DOUBLE && roux_comparison_is_exact(comparison)) {
        g_string_append_printf(sql, "%s %s %" G_GINT64_FORMAT, name, signs[comparison->op],
                               constant.i64);
    } else if (held == ROUX_HELD_TEXT && constant.kind == ROUX_DATUM_TEXT && constant.length &&
               g_utf8_validate_len(constant.bytes, constant.length, NULL)) {
        g_autofree char *text = g_strndup(constant.bytes, constant.length);
        roux_sql_in_byte_order(sql, self->dialect, name);
        roux_sql_append(sql, self->dialect, " %s %L", signs[comparison->op], text);
    } else {
        g_string_append_printf(sql, "%s IS NOT NULL", name);
    }
}

static void test_comparison(const RouxArchiveSql *self, RouxOp op, const RouxExpr *left,
                            const RouxExpr *right, GString *sql)
{
    RouxComparison comparison;
    if (!roux_archive_comparison(self, op, left, right, &comparison)) {
        g_string_append(sql, ALWAYS);
        return;
    }
    const char *joint = "";
    for (RouxHeld held = 0; held < (RouxHeld)ROUX_N_HELD; held++) {
        const char *column = roux_archive_operand(self, comparison.field, held);
        if (column) {
            test_column(self, &comparison, held, column, g_string_append(sql, joint));
            joint = " OR ";
        }
    }
    g_string_append(sql, *joint ? "" : NEVER);
}

static void test(const RouxArchiveSql *self, const RouxExpr *condition, int depth, GString *sql)
{
    const RouxExpr **args = condition->args;
    RouxOp op = condition->op;
    bool fits = condition->n_args <= MAX_TERMS && depth < MAX_DEPTH;
    g_string_append_c(sql, '(');
    if (roux_op_compares(op)) {
        test_comparison(self, op, args[0], args[1], sql);
    } else if (fits && op == ROUX_OP_IN && condition->n_args > 1) {
        for (size_t i = 1; i < condition->n_args; i++)
            test_comparison(self, ROUX_OP_EQUAL, args[0], args[i],
                            g_string_append(sql, i > 1 ? " OR " : ""));
    } else if (fits && (op == ROUX_OP_AND || op == ROUX_OP_OR)) {
        const char *joint = op == ROUX_OP_AND ? " AND " : " OR ";
        for (size_t i = 0; i < condition->n_args; i++)
            test(self, args[i], depth + 1, g_string_append(sql, i ? joint : ""));
    } else {
        g_string_append(sql, ALWAYS);
    }
    g_string_append_c(sql, ')');
}

void roux_archive_from(const RouxArchiveSql *self, const RouxExpr *filter, GString *sql)
{
    roux_sql_append(sql, self->dialect, " FROM %I WHERE %I",
                    roux_archive_text(self->archive, "table"),
                    roux_archive_text(self->archive, "move_column"));
    g_string_append_printf(sql, " <= %" G_GINT64_FORMAT " AND NOT ",
                           roux_options_integer(self->archive, "last_move", 0));
    roux_archive_abandoned(sql, self->dialect, self->archive);
    if (filter)
        test(self, filter, 0, g_string_append(sql, " AND "));
}
