/* The query engine against the plainest way to the same answers: scalar.h, a row at a time. */
#include <math.h>

#include "base/calendar.h"
#include "base/monitor.h"
#include "eventstore/outliers/outliers.h"
#include "eventstore/query/partial.h"
#include "eventstore/query/plan_wire.h"
#include "eventstore/query/scalar.h"
#include "eventstore/store/draft.h"
#include "eventstore/store/writer.h"
#include "support/rows.h"

enum { N_FIELDS = 13, N_BLOCKS = 3, BLOCK_ROWS = 2300, N_ROWS = N_BLOCKS * BLOCK_ROWS };
#define NOON (INT64_C(1767268800) * ROUX_US_PER_SECOND)

static const char *const names[N_FIELDS] = {"time",  "few",   "stepped", "wide", "huge",
                                            "cents", "real",  "flag",    "word", "tags",
                                            "both",  "mixed", "late"};

typedef struct {
    GRand *rand;
    RouxDatum (*rows)[N_FIELDS];
    RouxEventTable *table;
    GPtrArray *memory;
    RouxScalars scalars;
    const char *dir;
} World;

static int64_t below(World *world, int n)
{
    return g_rand_int_range(world->rand, 0, n);
}

static RouxDatum integer(int64_t value)
{
    return roux_datum_i64(ROUX_DATUM_INTEGER, value);
}

static RouxDatum text(RouxDatumKind kind, const char *bytes)
{
    return roux_datum_bytes(kind, bytes, strlen(bytes));
}

static RouxDatum random_value(World *world, int64_t field)
{
    static const char *const words[] = {"", "a", "ab", "B", "12", "1.5"};
    static const char *const lists[] = {"", "a\xFF",
                                        "B\xFF"
                                        "a\xFF"};
    static const int64_t edges[] = {INT64_MIN, INT64_MAX, (INT64_C(1) << 53) + 1, -1, 0};
    switch (field) {
    case 0:
        return roux_datum_i64(ROUX_DATUM_TIME, NOON + below(world, 90000) * 1000);
    case 1:
        return integer(below(world, 3) * below(world, 3) * 101);
    case 2:
        return integer(below(world, 300) * 5 - 40);
    case 3:
        return integer(below(world, 1 << 30) * below(world, 1 << 20));
    case 4:
        return integer(below(world, 2) ? edges[below(world, 5)] : below(world, 1 << 30) << 32);
    case 5:
        return roux_datum_f64((double)(below(world, 4000) - 900) / 100);
    case 6:
        return roux_datum_f64(g_rand_double_range(world->rand, -3, 900));
    case 7:
        return roux_datum_i64(ROUX_DATUM_BOOLEAN, below(world, 2));
    case 8:
        return text(ROUX_DATUM_TEXT, words[below(world, 6)]);
    case 9:
        return text(ROUX_DATUM_LIST, lists[below(world, 3)]);
    case 10:
        return random_value(world, below(world, 2) ? 2 : 5);
    case 11:
        return random_value(world, 1 + below(world, 9));
    default:
        return integer(below(world, 2000));
    }
}

/* The first block has no gaps, and the last field is only in the last. */
static GBytes *fill_block(World *world, size_t block)
{
    g_autoptr(RouxDraft) draft = roux_draft_new();
    for (size_t row = block * BLOCK_ROWS; row < (block + 1) * BLOCK_ROWS; row++) {
        RouxFieldValue values[N_FIELDS];
        size_t n = 0;
        for (int64_t field = 0; field < N_FIELDS - (block + 1 < N_BLOCKS); field++) {
            if (field && block && below(world, 5) == 0)
                continue;
            world->rows[row][field] = random_value(world, field);
            world->rows[row][field].i64 += field ? 0 : (int64_t)block * 60 * ROUX_US_PER_SECOND;
            values[n++] =
                (RouxFieldValue){roux_draft_field(draft, names[field], strlen(names[field])),
                                 world->rows[row][field]};
        }
        roux_draft_add(draft, values, n);
    }
    return roux_draft_encode(draft, NULL);
}

static void set_up(World *world, G_GNUC_UNUSED const void *data)
{
    *world = (World){g_rand_new_with_seed(7),
                     g_malloc0(N_ROWS * sizeof *world->rows),
                     NULL,
                     g_ptr_array_new_with_free_func(g_free),
                     roux_scalars_new(),
                     scratch_dir()};
    g_autoptr(RouxEventWriter) writer = roux_event_writer_open(world->dir, "t", NULL, NULL);
    for (size_t block = 0; block < N_BLOCKS; block++) {
        g_autoptr(GBytes) bytes = fill_block(world, block);
        g_assert_true(roux_event_writer_add(writer, bytes, NULL));
        g_assert_true(roux_event_writer_commit(writer, NULL, NULL));
    }
    world->table = roux_event_table_open(world->dir, "t", NULL);
    g_assert_cmpuint(world->table->n_blocks, ==, N_BLOCKS);
}

static void tear_down(World *world, G_GNUC_UNUSED const void *data)
{
    roux_event_table_unref(world->table);
    roux_scalars_clear(&world->scalars);
    g_ptr_array_unref(world->memory);
    g_rand_free(world->rand);
    g_free(world->rows);
}

static RouxExpr *expr_new(World *world, RouxOp op, size_t n_args)
{
    RouxExpr *expr = g_malloc0(sizeof *expr + n_args * sizeof(RouxExpr *));
    *expr = (RouxExpr){.op = op, .n_args = n_args, .args = (const RouxExpr **)(expr + 1)};
    g_ptr_array_add(world->memory, expr);
    return expr;
}

static const RouxExpr *random_leaf(World *world, bool is_constant)
{
    RouxExpr *leaf = expr_new(world, is_constant ? ROUX_OP_CONSTANT : ROUX_OP_FIELD, 0);
    leaf->index = (size_t)below(world, N_FIELDS);
    leaf->name = names[leaf->index];
    int64_t kind = below(world, 8);
    leaf->value = kind == 0   ? (RouxDatum){0}
                  : kind == 1 ? roux_datum_i64(ROUX_DATUM_INTERVAL, (1 + below(world, 9)) * 3000000)
                  : kind < 5  ? integer(below(world, 120) - 5)
                              : random_value(world, (int64_t)leaf->index);
    return leaf;
}

static const RouxExpr *random_expr(World *world, int depth)
{
    static const char *const calls[] = {NULL,        "abs(?1)",  "floor(?1)", "ceil(?1)",
                                        "round(?1)", "sqrt(?1)", "ln(?1)"};
    if (depth && below(world, 8) == 0) {
        RouxExpr *call = expr_new(world, ROUX_OP_SQLITE, 1);
        call->math = (RouxMath)(1 + below(world, ROUX_MATH_LN));
        call->name = calls[call->math];
        call->args[0] = random_expr(world, depth - 1);
        return call;
    }
    if (depth == 0 || below(world, 6) == 0)
        return random_leaf(world, below(world, 5) == 0);
    RouxOp op = (RouxOp)(ROUX_OP_ADD + below(world, ROUX_OP_HAS_ALL - ROUX_OP_ADD + 1));
    bool takes_more = op >= ROUX_OP_IN && op != ROUX_OP_LIKE && op != ROUX_OP_REGEXP;
    size_t n_args = op == ROUX_OP_NOT    ? 1
                    : op == ROUX_OP_CASE ? 3 + 2 * (size_t)below(world, 2)
                                         : 2 + (size_t)(takes_more && below(world, 2));
    RouxExpr *expr = expr_new(world, op, n_args);
    for (size_t i = 0; i < n_args; i++)
        expr->args[i] = i && (below(world, 2) || op == ROUX_OP_REGEXP)
                            ? random_leaf(world, true)
                            : random_expr(world, depth - 1);
    return expr;
}

static RouxDatum evaluate(World *world, const RouxExpr *expr, size_t row)
{
    if (expr->op <= ROUX_OP_FIELD)
        return expr->op == ROUX_OP_FIELD ? world->rows[row][expr->index] : expr->value;
    RouxDatum args[5];
    for (size_t i = 0; i < expr->n_args; i++)
        args[i] = evaluate(world, expr->args[i], row);
    return roux_scalar_apply(&world->scalars, expr, args);
}

/* Whether it is a fault in no row. A filter tries the parts of an AND one by one, so they count
 * too. */
static bool is_sound(World *world, const RouxExpr *expr, RouxDatum *values)
{
    for (size_t i = 0; expr->op == ROUX_OP_AND && i < expr->n_args; i++)
        if (!is_sound(world, expr->args[i], values))
            return false;
    size_t row = 0;
    while (row < N_ROWS && (values[row] = evaluate(world, expr, row)).kind != ROUX_DATUM_FAULT)
        row++;
    return row == N_ROWS;
}

/* Gives its value in each row too. */
static const RouxExpr *sound_expr(World *world, int depth, RouxDatum *values)
{
    const RouxExpr *expr;
    do
        expr = random_expr(world, depth);
    while (!is_sound(world, expr, values));
    return expr;
}

static GArray *run(World *world, const RouxEventPlan *plan)
{
    g_autoptr(RouxEventQuery) query = roux_event_query_new(world->table, plan, NULL);
    g_autoptr(RouxError) error = NULL;
    GArray *all = g_array_new(false, false, sizeof(RouxDatum));
    for (RouxEventRows rows; roux_event_query_next(query, &rows, &error) == ROUX_READ_BATCH;) {
        for (size_t i = 0; i < rows.n_rows * plan->n_outputs; i++) {
            RouxDatum kept = roux_datum_keep(rows.data[i], world->scalars.texts);
            g_array_append_val(all, kept);
        }
    }
    g_assert_cmpstr(error ? error->message : NULL, ==, NULL);
    return all;
}

static void assert_same(RouxDatum actual, RouxDatum expected)
{
    g_assert_cmpint(actual.kind, ==, expected.kind);
    g_assert_cmpint(roux_datum_compare(actual, expected), ==, 0);
}

static void test_expressions_and_filters(World *world, G_GNUC_UNUSED const void *data)
{
    g_autofree RouxDatum *values = g_new(RouxDatum, N_ROWS), *tests = g_new(RouxDatum, N_ROWS);
    for (int round = 0; round < (g_test_thorough() ? 20000 : 250); round++) {
        g_string_chunk_clear(world->scalars.texts);
        const RouxExpr *output = sound_expr(world, 1 + round % 3, values);
        const RouxExpr *filter = round % 2 ? sound_expr(world, 1 + round % 3, tests) : NULL;
        g_autoptr(GArray) rows =
            run(world, &(RouxEventPlan){filter, .n_outputs = 1, &output, .limit = -1});
        size_t n = 0;
        for (size_t row = 0; row < N_ROWS; row++) {
            if (filter && !roux_scalar_truth(tests[row]).i64)
                continue;
            g_assert_cmpuint(n, <, rows->len);
            assert_same(g_array_index(rows, RouxDatum, n++), values[row]);
        }
        g_assert_cmpuint(n, ==, rows->len);
    }
}

static void test_the_first_rows_of_an_order(World *world, G_GNUC_UNUSED const void *data)
{
    g_autofree RouxDatum *values = g_new(RouxDatum, N_ROWS);
    for (int round = 0; round < (g_test_thorough() ? 3000 : 60); round++) {
        bool descending = below(world, 2);
        RouxSortKey key = {sound_expr(world, round % 2, values), descending, !descending};
        RouxEventPlan plan = {
            .n_outputs = 1, &key.expr, 1, &key, 1 + below(world, 400), below(world, 3)};
        g_autoptr(GArray) rows = run(world, &plan);
        qsort(values, N_ROWS, sizeof *values, roux_datum_compare_at);
        g_assert_cmpint(rows->len, ==, plan.limit);
        for (size_t i = 0, at = (size_t)plan.offset; i < rows->len; i++, at++)
            g_assert_cmpint(roux_datum_compare_at(&g_array_index(rows, RouxDatum, i),
                                                  &values[descending ? N_ROWS - 1 - at : at]),
                            ==, 0);
    }
}

static void test_groups_of_an_expression(World *world, G_GNUC_UNUSED const void *data)
{
    g_autofree RouxDatum *values = g_new(RouxDatum, N_ROWS);
    const RouxExpr *outputs[] = {&(RouxExpr){.op = ROUX_OP_KEY},
                                 &(RouxExpr){.op = ROUX_OP_AGGREGATE},
                                 &(RouxExpr){.op = ROUX_OP_AGGREGATE, .index = 1}};
    for (int round = 0; round < (g_test_thorough() ? 6000 : 100); round++) {
        const RouxExpr *key = sound_expr(world, round % 3, values);
        RouxAggregate aggregates[] = {{.kind = ROUX_AGGREGATE_COUNT},
                                      {ROUX_AGGREGATE_MAX, .argument = key}};
        g_autoptr(GArray) rows = run(
            world, &(RouxEventPlan){NULL, 1, &key, 2, aggregates, NULL, 3, outputs, .limit = -1});
        qsort(values, N_ROWS, sizeof *values, roux_datum_compare_at);
        size_t row = 0;
        for (size_t i = 0; i < rows->len; i += 3) {
            const RouxDatum *group = &g_array_index(rows, RouxDatum, i);
            g_assert_cmpint(roux_datum_compare_at(group, &values[row]), ==, 0);
            row += (size_t)group[1].i64;
            g_assert_cmpuint(row, <=, N_ROWS);
            g_assert_cmpint(roux_datum_compare_at(group, &values[row - 1]), ==, 0);
            g_assert_cmpint(roux_datum_compare_at(group, group + 2), ==, 0);
        }
        g_assert_cmpuint(row, ==, N_ROWS);
    }
}

/* Many groups, so that some of the distinct counts are held sparsely. */
static void test_sketches_are_close(World *world, G_GNUC_UNUSED const void *data)
{
    enum { KEY = 12, VALUE = 6 };
    RouxExpr field = {.op = ROUX_OP_FIELD, .name = names[VALUE]};
    RouxAggregate aggregates[] = {{ROUX_AGGREGATE_PERCENTILE, &field, .fraction = 0.9},
                                  {ROUX_AGGREGATE_APPROX_COUNT_DISTINCT, .argument = &field}};
    const RouxExpr *key = &(RouxExpr){.op = ROUX_OP_FIELD, .name = names[KEY]};
    const RouxExpr *outputs[] = {&(RouxExpr){.op = ROUX_OP_KEY},
                                 &(RouxExpr){.op = ROUX_OP_AGGREGATE},
                                 &(RouxExpr){.op = ROUX_OP_AGGREGATE, .index = 1}};
    g_autoptr(GArray) rows =
        run(world, &(RouxEventPlan){NULL, 1, &key, 2, aggregates, NULL, 3, outputs, .limit = -1});
    g_assert_cmpuint(rows->len / 3, >, 1000);
    g_autofree RouxDatum *values = g_new(RouxDatum, N_ROWS);
    for (size_t i = 0; i < rows->len; i += 3) {
        const RouxDatum *group = &g_array_index(rows, RouxDatum, i);
        size_t n = 0;
        for (size_t row = 0; row < N_ROWS; row++)
            if (world->rows[row][VALUE].kind &&
                roux_datum_compare_at(&world->rows[row][KEY], group) == 0)
                values[n++] = world->rows[row][VALUE];
        qsort(values, n, sizeof *values, roux_datum_compare_at);
        double exact = n ? values[(n * 9 + 9) / 10 - 1].f64 : 0;
        g_assert_cmpfloat(fabs(group[1].f64 - exact), <=, 0.01 * fabs(exact));
        g_assert_cmpfloat(fabs((double)group[2].i64 - (double)n), <=, 0.03 * (double)n);
    }
}

/* Partial states */

/* The world's table, as if another process held it. */
typedef struct {
    RouxRemoteRows base;
    World *world;
    GString *plan, *state; /* each is made if it is empty */
} Elsewhere;

static bool gather_elsewhere(const RouxRemoteRows *base, const RouxEventPlan *plan,
                             RouxEventQuery *query, RouxMonitor *monitor, RouxError **err)
{
    const Elsewhere *self = (const Elsewhere *)base;
    if (!self->plan->len)
        g_assert_true(roux_plan_save(plan, self->plan, NULL));
    g_autoptr(RouxLoadedPlan) loaded = roux_plan_load(self->plan->str, self->plan->len, err);
    g_autoptr(RouxEventQuery) theirs =
        loaded ? roux_event_query_new(self->world->table, &loaded->plan, monitor) : NULL;
    if (!theirs || (!self->state->len && !roux_event_query_save(theirs, self->state, err)))
        return false;
    g_autofree char *exact = g_memdup2(self->state->str, self->state->len);
    return roux_event_query_absorb(query, exact, self->state->len, err);
}

/* As text; NULL on failure. */
static char *answer_of(const RouxEventTable *table, const RouxEventPlan *plan)
{
    g_autoptr(RouxEventQuery) query = roux_event_query_new(table, plan, NULL);
    g_autoptr(RouxError) error = NULL;
    GString *all = g_string_new(NULL);
    for (RouxEventRows rows; roux_event_query_next(query, &rows, &error) == ROUX_READ_BATCH;)
        for (size_t i = 0; i < rows.n_rows * plan->n_outputs; i++)
            roux_datum_print(g_string_append_c(all, '|'), rows.data[i]);
    return g_string_free(all, error != NULL);
}

static void mangle(World *world, GString *bytes, const GString *intact)
{
    g_string_append_len(g_string_truncate(bytes, 0), intact->str, (gssize)intact->len);
    for (int64_t n = 1 + below(world, 3); n > 0; n--) {
        size_t reach = below(world, 2) ? bytes->len : MIN(bytes->len, 100);
        size_t at = (size_t)below(world, (int)reach);
        bytes->str[below(world, 2) ? at : bytes->len - 1 - at] =
            (char)(below(world, 2) ? below(world, 24) : below(world, 256));
    }
    if (below(world, 10) == 0)
        g_string_truncate(bytes, 1 + (size_t)below(world, (int)bytes->len));
}

/* What is intact gives the same answer. What is not may give any, but must do no harm. */
static void test_partial_states(World *world, G_GNUC_UNUSED const void *data)
{
    enum { N_KINDS = ROUX_AGGREGATE_APPROX_COUNT_DISTINCT + 1, N_MANGLINGS = 6 };
    g_autofree RouxDatum *values = g_new(RouxDatum, N_ROWS);
    g_autoptr(GString) plan_bytes = g_string_new(NULL), state = g_string_new(NULL);
    Elsewhere elsewhere = {{gather_elsewhere}, world, plan_bytes, state};
    RouxEventTable remote = {.remote = &elsewhere.base};
    const RouxExpr *outputs[] = {&(RouxExpr){.op = ROUX_OP_AGGREGATE},
                                 &(RouxExpr){.op = ROUX_OP_KEY}};
    int n_refused = 0;
    for (int round = 0; round < (g_test_thorough() ? 3000 : 4 * (N_KINDS + 1)); round++) {
        const RouxExpr *key = sound_expr(world, round % 2, values);
        RouxAggregate aggregate = {(RouxAggregateKind)(round % (N_KINDS + 1)),
                                   sound_expr(world, round % 3, values), .fraction = 0.5};
        size_t n_keys = below(world, 4) > 0;
        RouxSortKey order = {key, below(world, 2), below(world, 2)};
        RouxEventPlan plan = {NULL, n_keys,     &key,    1,          &aggregate,
                              NULL, 1 + n_keys, outputs, .limit = -1};
        if ((int)aggregate.kind == N_KINDS)
            plan = (RouxEventPlan){.n_outputs = 1, &aggregate.argument, 1, &order, 20, 3};
        g_string_truncate(plan_bytes, 0);
        g_string_truncate(state, 0);
        g_autofree char *expected = answer_of(world->table, &plan);
        g_autofree char *actual = answer_of(&remote, &plan);
        g_assert_cmpstr(actual, ==, expected);
        g_autoptr(GString) intact_plan = g_string_new_len(plan_bytes->str, (gssize)plan_bytes->len);
        g_autoptr(GString) intact_state = g_string_new_len(state->str, (gssize)state->len);
        for (int i = 0; intact_state->len && i < 2 * N_MANGLINGS; i++) {
            if (i < N_MANGLINGS)
                mangle(world, state, intact_state);
            else
                mangle(world, plan_bytes, intact_plan);
            g_string_truncate(state, i < N_MANGLINGS ? state->len : 0);
            g_autofree char *any = answer_of(&remote, &plan);
            n_refused += !any;
        }
    }
    g_assert_cmpint(n_refused, >, 100);
}

static void test_outliers_stop_at_a_timeout(World *world, G_GNUC_UNUSED const void *data)
{
    RouxMonitor overdue = {.deadline_us = 1, .timeout_seconds = 1};
    RouxExpr flag = {.op = ROUX_OP_FIELD, .name = "flag"};
    RouxContrast contrast = {world->table, &flag, .monitor = &overdue};
    RouxError *error = NULL;
    g_autoptr(RouxBuilder) rows = roux_outliers_find(&contrast, &error);
    g_assert_null(rows);
    assert_error(&error, ROUX_ERROR_TIMEOUT, "timeout of 1 s");
}

static void test_without_vectors(void)
{
    g_setenv("ROUX_SIMD", "off", true);
    g_test_trap_subprocess("/events/query/expressions-and-filters", 0, 0);
    g_test_trap_assert_passed();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_setenv("ROUX_THREADS", "2", true);
    g_test_add("/events/query/expressions-and-filters", World, NULL, set_up,
               test_expressions_and_filters, tear_down);
    g_test_add("/events/query/first-rows", World, NULL, set_up, test_the_first_rows_of_an_order,
               tear_down);
    g_test_add("/events/query/groups", World, NULL, set_up, test_groups_of_an_expression,
               tear_down);
    g_test_add("/events/query/sketches", World, NULL, set_up, test_sketches_are_close, tear_down);
    g_test_add("/events/query/partial-states", World, NULL, set_up, test_partial_states, tear_down);
    g_test_add("/events/query/outliers-timeout", World, NULL, set_up,
               test_outliers_stop_at_a_timeout, tear_down);
    g_test_add_func("/events/query/without-vectors", test_without_vectors);
    return g_test_run();
}
