#include "eventstore/archive/summary.h"

#include <math.h>

#include "sql/quote.h"

/* Integers are summed in two halves, so that no database overflows. */
#define HALF "4294967296"
/* More than the microseconds from the year 1 to 1970. Databases differ on negative remainders. */
#define TIME_SHIFT (INT64_C(1) << 56)

typedef enum {
    USE_RANGE, /* only compared with constants, or its least and greatest are taken */
    USE_SUM,
    USE_VALUE, /* anything else, so the rows are grouped by it */
} Use;

/* A column that is selected as it is, or as its least, greatest and two parts of its sum. */
typedef struct {
    const char *field, *column;
    RouxHeld held;
    bool is_measured, is_summed;

    /* In the group at hand. Of the rows other than the extremes, some have one more than `usual`.
     */
    RouxDatum least, greatest, usual;
    int64_t n_above_usual;
} Part;

struct RouxSummary {
    const RouxArchiveSql *sql;
    const RouxEventPlan *plan;
    json_t *uses; /* by field, a Use */
    json_t *keys; /* an object whose keys are the SQL to group by */
    GArray *parts;
    const char *obstacle;
};

/* What the plan can tell */

static void note_use(RouxSummary *self, const char *field, Use use)
{
    if (g_str_equal(field, ROUX_RATE_FIELD))
        self->obstacle = "a query that reads sample_rate";
    if (g_str_equal(field, ROUX_TIME_FIELD) && use != USE_RANGE)
        self->obstacle = "a use of time other than a bucket, a comparison, min or max";
    int64_t so_far = roux_options_integer(self->uses, field, USE_RANGE);
    json_object_set_new(self->uses, field, json_integer(MAX(so_far, (int64_t)use)));
}

static void add_key_take(RouxSummary *self, char *key)
{
    json_object_set_new(self->keys, key, json_true());
    g_free(key);
}

/* Below, at and above the constant are groups of their own. Whatever lies between two values of
 * such a group, as a stand-in's does, compares as they do. */
static bool split_at_constant(RouxSummary *self, const RouxExpr *expr)
{
    RouxComparison found;
    if (!roux_op_compares(expr->op) ||
        !roux_archive_comparison(self->sql, expr->op, expr->args[0], expr->args[1], &found) ||
        !roux_comparison_is_exact(&found))
        return false;
    note_use(self, found.field, USE_RANGE);
    g_autofree char *constant = g_strdup_printf("%" G_GINT64_FORMAT, found.constant.i64);
    for (RouxHeld held = ROUX_HELD_INTEGER; held <= ROUX_HELD_DOUBLE; held++) {
        const char *column = roux_archive_operand(self->sql, found.field, held);
        if (column)
            add_key_take(self, roux_sql_format(self->sql->dialect,
                                               "CASE WHEN %I < %s THEN 1 WHEN %I > %s THEN 2 END",
                                               column, constant, column, constant));
    }
    return true;
}

static bool split_into_buckets(RouxSummary *self, const RouxExpr *expr)
{
    if (expr->op != ROUX_OP_BUCKET || expr->args[0]->op != ROUX_OP_FIELD ||
        !g_str_equal(expr->args[0]->name, ROUX_TIME_FIELD))
        return false;
    RouxDatum width = roux_archive_constant(self->sql, expr->args[1]);
    if (width.kind != ROUX_DATUM_INTERVAL || width.i64 <= 0 || width.i64 > TIME_SHIFT)
        return false;
    int64_t shift =
        (TIME_SHIFT / width.i64 + 1) * width.i64 - roux_bucket_origin(ROUX_DATUM_TIME, width.i64);
    add_key_take(self, g_strdup_printf("(%s + %" G_GINT64_FORMAT ") / %" G_GINT64_FORMAT,
                                       ROUX_ARCHIVE_TIME, shift, width.i64));
    return true;
}

static void study(RouxSummary *self, const RouxExpr *expr)
{
    if (!expr || split_at_constant(self, expr) || split_into_buckets(self, expr))
        return;
    if (expr->op == ROUX_OP_FIELD)
        note_use(self, expr->name, USE_VALUE);
    if (expr->is_volatile)
        self->obstacle = "a function such as random()";
    for (size_t i = 0; i < expr->n_args; i++)
        study(self, expr->args[i]);
}

static void study_aggregate(RouxSummary *self, const RouxAggregate *aggregate)
{
    const RouxExpr *argument = aggregate->argument;
    RouxAggregateKind kind = aggregate->kind;
    bool sums = kind == ROUX_AGGREGATE_SUM || kind == ROUX_AGGREGATE_AVG;
    bool needs_range = kind == ROUX_AGGREGATE_COUNT || kind == ROUX_AGGREGATE_SAMPLES ||
                       kind == ROUX_AGGREGATE_MIN || kind == ROUX_AGGREGATE_MAX;
    if (kind == ROUX_AGGREGATE_MARGIN_OF_COUNT || kind == ROUX_AGGREGATE_MARGIN_OF_SUM)
        self->obstacle = "margin()";
    study(self, aggregate->filter);
    if (argument && argument->op == ROUX_OP_FIELD && (sums || needs_range))
        note_use(self, argument->name, sums ? USE_SUM : USE_RANGE);
    else
        study(self, argument);
}

static bool is_added_up(const RouxEventPlan *plan, const char *field)
{
    for (const RouxAggregate *at = plan->aggregates; at < plan->aggregates + plan->n_aggregates;
         at++)
        if (at->kind >= ROUX_AGGREGATE_SUM && at->kind <= ROUX_AGGREGATE_PERCENTILE &&
            at->argument->op == ROUX_OP_FIELD && g_str_equal(at->argument->name, field))
            return true;
    return false;
}

static char *selection_of(const RouxSummary *self, const Part *part)
{
    GString *sql = g_string_new(NULL);
    g_autofree char *name = roux_sql_format(self->sql->dialect, "%I", part->column);
    if (roux_held_forms[part->held].kind == ROUX_TEXT)
        roux_sql_in_byte_order(sql, self->sql->dialect, name);
    else
        g_string_append(sql, name);
    return g_string_free(sql, false);
}

/* A measured column has a value in all of a group's rows, or in none. */
static void add_parts(RouxSummary *self, const char *field, Use use)
{
    for (RouxHeld held = 0; held < (RouxHeld)ROUX_N_HELD; held++) {
        Part part = {field, roux_archive_operand(self->sql, field, held), held,
                     use != USE_VALUE && held <= ROUX_HELD_DOUBLE, .is_summed = use == USE_SUM};
        if (!part.column)
            continue;
        g_array_append_val(self->parts, part);
        add_key_take(self, part.is_measured
                               ? roux_sql_format(self->sql->dialect, "(%I IS NULL)", part.column)
                               : selection_of(self, &part));
    }
}

RouxSummary *roux_summary_new(const RouxArchiveSql *sql, const RouxEventPlan *plan,
                              const char **obstacle)
{
    if (!plan->n_keys && !plan->n_aggregates)
        return NULL;
    g_autoptr(RouxSummary) self = g_new(RouxSummary, 1);
    *self = (RouxSummary){sql, plan, json_object(), json_object(),
                          .parts = g_array_new(false, false, sizeof(Part))};
    note_use(self, ROUX_TIME_FIELD, USE_RANGE);
    study(self, plan->filter);
    for (size_t i = 0; i < plan->n_keys; i++)
        study(self, plan->keys[i]);
    for (size_t i = 0; i < plan->n_aggregates; i++)
        study_aggregate(self, &plan->aggregates[i]);
    *obstacle = self->obstacle;
    if (self->obstacle)
        return NULL;
    const char *field;
    const json_t *use;
    json_object_foreach (self->uses, field, use)
        add_parts(self, field, (Use)json_integer_value(use));
    add_parts(self, ROUX_RATE_FIELD, USE_VALUE);
    return g_steal_pointer(&self);
}

void roux_summary_free(RouxSummary *self)
{
    if (!self)
        return;
    json_decref(self->uses);
    json_decref(self->keys);
    g_array_unref(self->parts);
    g_free(self);
}

/* The query */

static void select_part(const RouxSummary *self, const Part *part, GString *sql)
{
    const RouxDialect *dialect = self->sql->dialect;
    const char *integer = roux_sql_kind_name(dialect, ROUX_INTEGER);
    g_autofree char *value = selection_of(self, part);
    if (!part->is_measured) {
        g_string_append_printf(sql, ", %s", value);
        return;
    }
    g_string_append_printf(sql, ", min(%s), max(%s)", value, value);
    if (part->is_summed && part->held == ROUX_HELD_DOUBLE)
        g_string_append_printf(sql, ", sum(%s)", value);
    else if (part->is_summed)
        g_string_append_printf(sql,
                               ", CAST(sum(%s / " HALF ") AS %s), CAST(sum(%s %% " HALF ") AS %s)",
                               value, integer, value, integer);
}

char *roux_summary_query(const RouxSummary *self)
{
    GString *sql = g_string_new("SELECT count(*)");
    for (size_t i = 0; i < self->parts->len; i++)
        select_part(self, &g_array_index(self->parts, Part, i), sql);
    roux_archive_from(self->sql, self->plan->filter, sql);
    const char *joint = " GROUP BY ";
    for (void *at = json_object_iter(self->keys); at; at = json_object_iter_next(self->keys, at)) {
        g_string_append_printf(sql, "%s%s", joint, json_object_iter_key(at));
        joint = ", ";
    }
    return g_string_free(sql, false);
}

/* Stand-ins */

/* Spreads what the extremes leave of the sum over the other rows. Integers come out exactly. */
static void spread_sum(Part *part, const RouxColumn *sums, size_t row, int64_t n_others)
{
    if (part->held == ROUX_HELD_DOUBLE) {
        RouxValue sum = roux_column_value(sums, row);
        double least = part->least.f64, greatest = part->greatest.f64;
        double mean = sum.is_null ? least : (sum.f64 - least - greatest) / (double)n_others;
        part->usual.f64 = fmin(fmax(mean, least), greatest);
        return;
    }
    __int128 sum = (__int128)sums[0].i64[row] * (INT64_C(1) << 32) + sums[1].i64[row];
    __int128 above_least = sum - part->greatest.i64 - (__int128)part->least.i64 * (n_others + 1);
    part->usual.i64 = (int64_t)(part->least.i64 + above_least / n_others);
    part->n_above_usual = (int64_t)(above_least % n_others);
}

/* Moves `*column` past the part's. */
static bool read_part(Part *part, const RouxColumn **column, size_t row, int64_t n_rows,
                      RouxFetched *fetched, RouxError **err)
{
    if (!roux_fetched_read(fetched, (*column)++, row, part->held, &part->least, err))
        return false;
    part->greatest = part->usual = part->least;
    part->n_above_usual = 0;
    if (!part->is_measured)
        return true;
    if (!roux_fetched_read(fetched, (*column)++, row, part->held, &part->greatest, err))
        return false;
    if (part->is_summed && part->least.kind && n_rows > 2)
        spread_sum(part, *column, row, n_rows - 2);
    *column += !part->is_summed ? 0 : part->held == ROUX_HELD_DOUBLE ? 1 : 2;
    return true;
}

/* The value in a group's row number `at`. Lowers `*end` to the row where it changes. */
static RouxDatum value_at(const Part *part, int64_t at, int64_t *end)
{
    if (at < 2 && roux_datum_compare(part->least, part->greatest) != 0) {
        *end = at + 1;
        return at == 0 ? part->least : part->greatest;
    }
    if (at < 2 || at >= 2 + part->n_above_usual)
        return part->usual;
    *end = MIN(*end, 2 + part->n_above_usual);
    return roux_datum_i64(ROUX_DATUM_INTEGER, part->usual.i64 + 1);
}

/* Adds the stand-in for the rows from `*at` on that are alike, and moves `*at` past them. */
static bool add_stand_in(RouxSummary *self, int64_t *at, int64_t end, RouxFetched *fetched,
                         RouxError **err)
{
    RouxDatum rate = roux_datum_i64(ROUX_DATUM_INTEGER, 1);
    for (size_t i = 0; i < self->parts->len; i++) {
        const Part *part = &g_array_index(self->parts, Part, i);
        RouxDatum value = value_at(part, *at, &end);
        if (value.kind && g_str_equal(part->field, ROUX_RATE_FIELD))
            rate = value;
        else
            roux_fetched_put(fetched, part->field, value);
        /* The engine's notice counts the values that it leaves out one by one. */
        if (value.kind && part->held >= ROUX_HELD_TEXT && is_added_up(self->plan, part->field))
            end = *at + 1;
    }
    RouxDatum weight = roux_weight_multiply(rate, end - *at);
    roux_fetched_put(fetched, ROUX_RATE_FIELD, weight);
    roux_fetched_put(fetched, ROUX_UNSEEN_FIELD,
                     roux_datum_f64((double)(end - *at - 1) / roux_datum_real(weight)));
    *at = end;
    return roux_fetched_end_event(fetched, err);
}

bool roux_summary_expand(RouxSummary *self, const RouxBatch *batch, size_t row,
                         RouxFetched *fetched, RouxError **err)
{
    int64_t n_rows = batch->columns->i64[row];
    const RouxColumn *column = batch->columns + 1;
    for (size_t i = 0; i < self->parts->len; i++)
        if (!read_part(&g_array_index(self->parts, Part, i), &column, row, n_rows, fetched, err))
            return false;
    for (int64_t at = 0; at < n_rows;)
        if (!add_stand_in(self, &at, n_rows, fetched, err))
            return false;
    return true;
}
