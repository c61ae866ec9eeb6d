/* Dropping events by age and by size, and thinning them. */
#include <math.h>

#include "../support/store.h"
#include "eventstore/store/retention.h"

enum { N = 100000 };

/* Each time below N once, in no order. */
static int64_t shuffled(int64_t id)
{
    return id * 7919 % N;
}

/* In order, but for a few rows from long ago and from far ahead. */
static int64_t straying(int64_t id)
{
    return id % 997 == 0 ? -id * 1000000000 : id % 991 == 0 ? id * 1000000000 : id;
}

static int64_t all_at_once(int64_t id)
{
    (void)id;
    return 42;
}

static int64_t in_order(int64_t id)
{
    return id;
}

static RouxRetained apply(RouxEventWriter *writer, RouxRetention retention)
{
    RouxRetained outcome;
    RouxError *error = NULL;
    if (roux_retention_apply(writer, &retention, &outcome, &error))
        roux_event_writer_commit(writer, NULL, &error);
    assert_no_error(error);
    return outcome;
}

static void test_age_is_exact(void)
{
    static const TimeOf orders[] = {in_order, shuffled, straying};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        const char *dir = scratch_dir();
        g_autoptr(RouxEventWriter) writer = store_writer(dir);
        store_add(writer, 0, N, orders[i]);
        RouxRetention retention = {.now_us = N, .retain_us = 30000};
        RouxRetained outcome = apply(writer, retention);
        g_autoptr(RouxEventTable) table = roux_event_table_open(dir, "t", NULL);
        g_autoptr(StoreRows) rows = store_read_table(table);
        int64_t n_kept = 0;
        for (int64_t id = 0; id < N; id++)
            if (orders[i](id) >= N - 30000)
                g_assert_true(n_kept < rows->n_events && rows->events[n_kept++].id == id);
        g_assert_cmpint(rows->n_events, ==, n_kept);
        g_assert_cmpint(outcome.n_expired, ==, N - n_kept);

        g_assert_cmpint(apply(writer, retention).n_expired, ==, 0);
        g_assert_true(roux_event_table_is_current(table));
    }
}

static void check_oldest_went(const char *dir, TimeOf time_of, int64_t n_gone)
{
    g_autoptr(StoreRows) rows = store_read(dir);
    g_assert_cmpint(rows->n_events, ==, N - n_gone);
    int64_t oldest = INT64_MAX, n_newer = 0;
    for (int64_t i = 0; i < rows->n_events; i++)
        oldest = MIN(oldest, rows->events[i].time);
    for (int64_t id = 0; id < N; id++)
        n_newer += time_of(id) > oldest;
    for (int64_t i = 0; i < rows->n_events; i++)
        n_newer -= rows->events[i].time > oldest;
    g_assert_cmpint(n_newer, ==, 0);
}

static void test_size_drops_the_oldest(void)
{
    static const TimeOf orders[] = {shuffled, straying, all_at_once};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        const char *dir = scratch_dir();
        g_autoptr(RouxEventWriter) writer = store_writer(dir);
        for (int64_t first = 0; first < N; first += N / 2)
            store_add(writer, first, N / 2, orders[i]);
        apply(writer, (RouxRetention){0});
        int64_t full_size = 0, size = 0;
        store_count_files(dir, "*", &full_size);
        RouxRetention retention = {.max_bytes = full_size * 2 / 3 + 3000};
        int64_t n_gone = apply(writer, retention).n_evicted;
        store_count_files(dir, "*", &size);
        g_assert_cmpint(size, <=, retention.max_bytes);
        g_assert_cmpint(size, >, retention.max_bytes * 9 / 10 - 2500);
        check_oldest_went(dir, orders[i], n_gone);

        g_autoptr(RouxEventTable) table = roux_event_table_open(dir, "t", NULL);
        g_assert_cmpint(apply(writer, retention).n_evicted, ==, 0);
        g_assert_true(roux_event_table_is_current(table));
        g_assert_cmpint(apply(writer, (RouxRetention){.max_bytes = 1}).n_evicted, ==, N - n_gone);
    }
}

static void test_size_holds_through_small_commits(void)
{
    enum { MAX_BYTES = 12000 };
    const char *dir = scratch_dir();
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    int64_t n_gone = 0;
    for (int64_t first = 0; first < 6000; first += 100) {
        store_add(writer, first, 100, shuffled);
        n_gone += apply(writer, (RouxRetention){.max_bytes = MAX_BYTES}).n_evicted;
        int64_t size = 0;
        store_count_files(dir, "*", &size);
        g_assert_cmpint(size, <=, MAX_BYTES);
    }
    g_assert_true(n_gone > 0 && n_gone < 5000);
}

static bool is_error(int64_t id)
{
    return id % 101 == 0;
}

static bool spare_errors(void *data, const RouxEventTable *table, size_t index, uint8_t *spared,
                         RouxError **err)
{
    (void)data;
    size_t n;
    const RouxBlock *block = roux_event_table_block(table, index, err);
    const RouxBlockColumn *column = roux_block_field(block, "id", &n);
    g_autofree RouxDatum *ids = roux_block_numbers(block, column, n, err);
    for (size_t row = 0; row < block->n_rows; row++)
        spared[row] = is_error(ids[row].i64);
    return true;
}

static RouxRetention thinning(int64_t cutoff, int64_t rate)
{
    return (RouxRetention){
        .now_us = cutoff + 1, .thin_after_us = 1, .thin_rate = rate, .spare = spare_errors};
}

/* Of `n` events, those before `cutoff` but errors are thinned once, and their weights add up. */
static void check_thinned(const char *dir, int64_t n, TimeOf time_of, int64_t cutoff, int64_t rate)
{
    enum { PERIOD = 10 };
    g_autoptr(StoreRows) rows = store_read(dir);
    double weights[PERIOD] = {0}, total = 0;
    int64_t n_untouched = 0;
    for (int64_t i = 0; i < rows->n_events; i++) {
        const StoreEvent *event = &rows->events[i];
        bool is_thinned = event->time < cutoff && !is_error(event->id);
        g_assert_cmpfloat(event->weight, ==, is_thinned ? (double)rate : 1);
        n_untouched += !is_thinned;
        weights[event->id % PERIOD] += event->weight;
        total += event->weight;
    }
    for (int64_t id = 0; id < n; id++)
        n_untouched -= time_of(id) >= cutoff || is_error(id);
    g_assert_cmpint(n_untouched, ==, 0);
    g_assert_cmpfloat_with_epsilon(total, (double)n, 6.0 * (double)rate);
    for (size_t i = 0; i < PERIOD; i++)
        g_assert_cmpfloat_with_epsilon(weights[i], (double)n / PERIOD,
                                       4 * sqrt((double)(n * rate) / PERIOD));
}

static void test_thinning_is_unbiased_and_repeatable(void)
{
    g_autofree char *first_kept = NULL;
    for (int run = 0; run < 2; run++) {
        const char *dir = scratch_dir();
        g_autoptr(RouxEventWriter) writer = store_writer(dir);
        store_add(writer, 0, N, NULL);
        int64_t n_thinned = apply(writer, thinning(N, 10)).n_thinned;
        check_thinned(dir, N, in_order, N, 10);
        g_autoptr(RouxEventTable) table = roux_event_table_open(dir, "t", NULL);
        g_assert_cmpuint(table->n_blocks, ==, 1);
        g_assert_cmpint(table->blocks[0].n_rows, ==, N - n_thinned);
        g_assert_cmpuint(table->n_fields, ==, 4);
        g_assert_cmpstr(table->fields[3].name, ==, ROUX_RATE_FIELD);
        apply(writer, thinning(N, 10));
        g_assert_true(roux_event_table_is_current(table));

        size_t n;
        const RouxBlock *block = roux_event_table_block(table, 0, NULL);
        g_autofree RouxDatum *ids =
            roux_block_numbers(block, roux_block_field(block, "id", &n), 1, NULL);
        g_autofree char *kept = g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)ids,
                                                            block->n_rows * sizeof *ids);
        g_assert_true(run == 0 || g_str_equal(kept, first_kept));
        if (run == 0)
            first_kept = g_steal_pointer(&kept);
    }
}

static void test_no_row_is_thinned_twice(void)
{
    enum { BATCH = N / 10 };
    const char *dir = scratch_dir();
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    int64_t cutoff = 0;
    for (int64_t first = 0; first < N / 2; first += BATCH) {
        store_add(writer, first, BATCH, shuffled);
        apply(writer, thinning(cutoff += BATCH + 7, 5));
    }
    check_thinned(dir, N / 2, shuffled, cutoff, 5);
    g_assert_cmpint(apply(writer, thinning(cutoff, 2)).n_thinned, ==, 0);
    apply(writer, thinning(cutoff, 20));
    check_thinned(dir, N / 2, shuffled, cutoff, 20);
}

static void test_thinning_multiplies_weights(void)
{
    const RouxDatum rates[] = {roux_datum_i64(ROUX_DATUM_INTEGER, 3), roux_datum_f64(2.5),
                               roux_datum_i64(ROUX_DATUM_INTEGER, INT64_MAX)};
    const RouxDatum expected[] = {roux_datum_i64(ROUX_DATUM_INTEGER, 12), roux_datum_f64(10),
                                  roux_datum_f64(0x1p65)};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        g_autoptr(RouxDraft) draft = roux_draft_new();
        const RouxFieldValue values[] = {
            {roux_draft_field(draft, "time", 4), roux_datum_i64(ROUX_DATUM_TIME, 0)},
            {roux_draft_field(draft, "sample_rate", 11), rates[i]}};
        for (int row = 0; row < 4; row++)
            roux_draft_add(draft, values, G_N_ELEMENTS(values));
        g_autoptr(GBytes) bytes = roux_draft_encode(draft, NULL);
        g_autoptr(RouxEventWriter) writer = store_writer(scratch_dir());
        g_assert_true(roux_event_writer_add(writer, bytes, NULL));
        apply(writer, (RouxRetention){.now_us = 9, .thin_after_us = 1, .thin_rate = 4});
        g_autoptr(RouxEventTable) table = roux_event_writer_table(writer, NULL);
        const RouxBlock *block = roux_event_table_block(table, 0, NULL);
        g_assert_true(block->n_rows == 1 && block->n_columns == 2);
        g_assert_true(block->columns[1].kind == expected[i].kind);
        g_assert_true(table->fields[1].kinds & 1U << expected[i].kind);
        g_assert_cmpint(roux_datum_compare(block->columns[1].min, expected[i]), ==, 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/event-retention/age-is-exact", test_age_is_exact);
    g_test_add_func("/event-retention/size-drops-the-oldest", test_size_drops_the_oldest);
    g_test_add_func("/event-retention/size-holds-through-small-commits",
                    test_size_holds_through_small_commits);
    g_test_add_func("/event-retention/thinning-is-unbiased-and-repeatable",
                    test_thinning_is_unbiased_and_repeatable);
    g_test_add_func("/event-retention/no-row-is-thinned-twice", test_no_row_is_thinned_twice);
    g_test_add_func("/event-retention/thinning-multiplies-weights",
                    test_thinning_multiplies_weights);
    return g_test_run();
}
