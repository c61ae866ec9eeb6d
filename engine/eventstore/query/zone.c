#include "eventstore/query/zone.h"

/* The values that an expression takes. */
typedef struct {
    bool is_known;
    bool has_nulls;
    RouxDatum min, max; /* NULL if it has no other values */
} Range;

static Range range_of_field(const RouxZone *zone, const char *name)
{
    if (g_str_equal(name, ROUX_TIME_FIELD))
        return (Range){true, false, roux_datum_i64(ROUX_DATUM_TIME, zone->info->min_time),
                       roux_datum_i64(ROUX_DATUM_TIME, zone->info->max_time)};
    size_t n = 0, n_values = 0;
    const RouxBlockColumn *columns = zone->block ? roux_block_field(zone->block, name, &n) : NULL;
    Range range = {.is_known = zone->block != NULL};
    for (size_t i = 0; columns && i < n; i++) {
        range.is_known &= columns[i].min.kind != ROUX_DATUM_NULL;
        n_values += columns[i].n_values;
        if (i == 0 || roux_datum_compare(columns[i].min, range.min) < 0)
            range.min = columns[i].min;
        if (roux_datum_compare(columns[i].max, range.max) > 0)
            range.max = columns[i].max;
    }
    range.has_nulls = n_values < zone->info->n_rows;
    return range;
}

static Range range_of(const RouxZone *zone, const RouxExpr *expr);

static bool is_point(Range range)
{
    return range.is_known && !range.has_nulls && roux_datum_compare(range.min, range.max) == 0;
}

/* A shift or a rounding down keeps the order of times, as in now() - INTERVAL '1 hour'. */
static Range range_of_time(const RouxZone *zone, const RouxExpr *expr)
{
    Range time = range_of(zone, expr->args[0]);
    if (!time.is_known || time.min.kind != ROUX_DATUM_TIME)
        return (Range){0};
    Range by = range_of(zone, expr->args[1]);
    if (!is_point(by))
        return (Range){0};
    time.min = roux_scalar_arithmetic(zone->scalars, expr->op, time.min, by.min);
    time.max = roux_scalar_arithmetic(zone->scalars, expr->op, time.max, by.min);
    time.is_known = time.min.kind == ROUX_DATUM_TIME && time.max.kind == ROUX_DATUM_TIME;
    return time;
}

static Range range_of(const RouxZone *zone, const RouxExpr *expr)
{
    switch (expr->op) {
    case ROUX_OP_CONSTANT:
        return (Range){true, expr->value.kind == ROUX_DATUM_NULL, expr->value, expr->value};
    case ROUX_OP_FIELD:
        return range_of_field(zone, expr->name);
    case ROUX_OP_ADD:
    case ROUX_OP_SUBTRACT:
    case ROUX_OP_BUCKET:
        return range_of_time(zone, expr);
    default:
        return (Range){0};
    }
}

/* Only a single value can be made a time, as the unit of an epoch depends on its size. */
static bool align(const RouxZone *zone, Range *range, RouxDatumKind other)
{
    if (range->min.kind == other ||
        (other != ROUX_DATUM_TIME && range->min.kind < ROUX_DATUM_INTERVAL))
        return range->min.kind != ROUX_DATUM_FAULT;
    if (!is_point(*range))
        return false;
    range->min = range->max = roux_scalar_align(zone->scalars, range->min, other);
    return range->min.kind != ROUX_DATUM_FAULT;
}

static RouxHolds judge_ranges(const RouxZone *zone, RouxOp op, Range a, Range b)
{
    bool a_is_null = a.is_known && !a.min.kind, b_is_null = b.is_known && !b.min.kind;
    if (!a.is_known || !b.is_known)
        return ROUX_HOLDS_MAYBE;
    if (op == ROUX_OP_IS && a.has_nulls && b.has_nulls)
        return a_is_null && b_is_null ? ROUX_HOLDS_ALWAYS : ROUX_HOLDS_MAYBE;
    if (a_is_null || b_is_null)
        return ROUX_HOLDS_NEVER;
    RouxDatumKind a_kind = a.min.kind;
    if (!align(zone, &a, b.min.kind) || !align(zone, &b, a_kind))
        return ROUX_HOLDS_MAYBE;
    int least = roux_datum_compare(a.min, b.max), most = roux_datum_compare(a.max, b.min);
    bool some = false, all = !a.has_nulls && !b.has_nulls;
    for (int order = least; order <= most; order++) {
        some |= roux_scalar_holds(op, order);
        all &= roux_scalar_holds(op, order);
    }
    return !some ? ROUX_HOLDS_NEVER : all ? ROUX_HOLDS_ALWAYS : ROUX_HOLDS_MAYBE;
}

static RouxHolds judge_in(const RouxZone *zone, const RouxExpr *in)
{
    Range left = range_of(zone, in->args[0]);
    RouxHolds best = ROUX_HOLDS_NEVER;
    for (size_t i = 1; best == ROUX_HOLDS_NEVER && i < in->n_args; i++)
        best = judge_ranges(zone, ROUX_OP_EQUAL, left, range_of(zone, in->args[i]));
    return best;
}

static RouxHolds judge_connective(const RouxZone *zone, const RouxExpr *expr)
{
    bool is_and = expr->op == ROUX_OP_AND;
    RouxHolds holds = is_and ? ROUX_HOLDS_ALWAYS : ROUX_HOLDS_NEVER;
    for (size_t i = 0; i < expr->n_args; i++) {
        RouxHolds part = roux_zone_judge(zone, expr->args[i]);
        holds = is_and ? MIN(holds, part) : MAX(holds, part);
    }
    return holds;
}

/* What never holds may be NULL, and so may its negation. IS is never NULL. */
static RouxHolds judge_not(const RouxZone *zone, const RouxExpr *inner)
{
    RouxHolds holds = roux_zone_judge(zone, inner);
    if (holds == ROUX_HOLDS_NEVER && inner->op != ROUX_OP_IS)
        return ROUX_HOLDS_MAYBE;
    return ROUX_HOLDS_ALWAYS - holds;
}

RouxHolds roux_zone_judge(const RouxZone *zone, const RouxExpr *condition)
{
    const RouxExpr **args = condition->args;
    if (roux_op_compares(condition->op))
        return judge_ranges(zone, condition->op, range_of(zone, args[0]), range_of(zone, args[1]));
    switch (condition->op) {
    case ROUX_OP_IN:
        return judge_in(zone, condition);
    case ROUX_OP_AND:
    case ROUX_OP_OR:
        return judge_connective(zone, condition);
    case ROUX_OP_NOT:
        return judge_not(zone, args[0]);
    default:
        return ROUX_HOLDS_MAYBE;
    }
}
