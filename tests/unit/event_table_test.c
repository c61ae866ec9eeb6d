/* An event table's log: commits, merges, readers beside a writer, kills and a full disk. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../support/store.h"
#include "base/monitor.h"
#include "eventstore/store/keys.h"
#include "eventstore/store/retention.h"

enum { SEED = 20261226, BIG = 33000 /* rows that get a file */ };

static RouxEventTable *open_table(const char *dir)
{
    RouxError *error = NULL;
    RouxEventTable *table = roux_event_table_open(dir, "t", &error);
    assert_no_error(error);
    return table;
}

static void assert_no_table(const char *dir)
{
    RouxError *error = NULL;
    g_assert_null(roux_event_table_open(dir, "t", &error));
    assert_error(&error, ROUX_ERROR_NOT_FOUND, "there is no event table \"t\"");
}

static void assert_no_leftovers(const char *dir)
{
    g_autoptr(RouxEventTable) table = open_table(dir);
    size_t n_files = 1;
    for (size_t i = 0; i < table->n_blocks; i++) {
        g_autofree char *name = roux_event_table_block_name(table, i);
        n_files += g_str_has_suffix(name, ".block");
    }
    g_assert_cmpuint(store_count_files(dir, "*", NULL), ==, n_files);
}

static void test_only_commits_count(void)
{
    const char *dir = scratch_dir();
    RouxEventWriter *writer = store_writer(dir);
    store_add(writer, 0, BIG, NULL);
    assert_no_table(dir);
    roux_event_writer_close(writer);
    g_assert_false(g_file_test(store_path(dir, NULL), G_FILE_TEST_EXISTS));

    writer = store_writer(dir);
    store_append(writer, 0, 10);
    g_autoptr(RouxEventTable) before = open_table(dir);
    store_add(writer, 10, BIG, NULL);
    g_autoptr(RouxEventTable) staged = roux_event_writer_table(writer, NULL);
    g_autoptr(StoreRows) rows = store_read_table(staged);
    g_assert_cmpint(rows->n_events, ==, 10 + BIG);
    roux_event_writer_clear(writer);
    roux_event_writer_close(writer);
    g_assert_true(roux_event_table_is_current(before));
    assert_store_holds(dir, 0, 10);
    g_assert_cmpuint(store_count_files(dir, "*", NULL), ==, 1);
}

static void test_state_and_version(void)
{
    const char *dir = scratch_dir();
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    store_append(writer, 0, 5);
    g_autoptr(RouxEventTable) first = open_table(dir);
    g_autoptr(json_t) state = json_pack("{ss#}", "other", "a\0b", 3);
    g_assert_true(roux_event_writer_commit(writer, state, NULL));
    g_autoptr(RouxEventTable) second = open_table(dir);
    g_assert_false(roux_event_table_is_current(first));
    g_assert_cmpstr(second->version, ==, first->version);
    g_assert_true(roux_event_writer_commit(writer, state, NULL));
    g_assert_true(roux_event_table_is_current(second));

    store_append(writer, 5, 5);
    g_autoptr(RouxEventTable) third = open_table(dir);
    g_assert_cmpstr(third->version, !=, first->version);
    json_object_set_new(state, "next", json_integer(10));
    g_assert_true(json_equal(third->state, state));

    roux_event_writer_clear(writer);
    g_assert_true(roux_event_writer_commit(writer, NULL, NULL));
    g_autoptr(RouxEventTable) empty = open_table(dir);
    g_assert_cmpuint(empty->n_blocks, ==, 0);
    g_assert_cmpuint(empty->n_fields, ==, 1);
    g_assert_cmpstr(empty->version, !=, third->version);
    g_assert_true(json_equal(empty->state, state));
}

static void test_small_blocks_merge_in_order(void)
{
    const char *dir = scratch_dir();
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    int64_t next = 0;
    for (int i = 0; i < 420; i++) {
        int64_t n = i == 100 ? BIG : i > 400 ? 7000 : 3;
        if (i < 140 || i % 10 == 9)
            store_append(writer, next, n);
        else
            store_add(writer, next, n, NULL);
        next += n;
    }
    assert_store_holds(dir, 0, next);
    g_autoptr(RouxEventTable) table = open_table(dir);
    g_assert_cmpuint(table->n_blocks, <, 16);
    g_assert_cmpuint(store_count_files(dir, "*", NULL), <, 8);
}

static GBytes *block_with_fields(int first, int n)
{
    g_autoptr(RouxDraft) draft = roux_draft_new();
    roux_draft_extend(draft, 1);
    for (int i = 0; i < n; i++) {
        g_autofree char *name = g_strdup_printf("f%d", first + i);
        roux_draft_put(draft, 0, roux_draft_field(draft, name, strlen(name)), roux_datum_f64(i));
    }
    roux_draft_put(draft, 0, roux_draft_field(draft, "time", 4),
                   roux_datum_i64(ROUX_DATUM_TIME, first));
    return roux_draft_encode(draft, NULL);
}

static void test_a_block_without_times_is_refused(void)
{
    g_autoptr(RouxDraft) draft = roux_draft_new();
    RouxFieldValue id = {roux_draft_field(draft, "id", 2), roux_datum_i64(ROUX_DATUM_INTEGER, 1)};
    roux_draft_add(draft, &id, 1);
    g_autoptr(GBytes) block = roux_draft_encode(draft, NULL);
    const char *dir = scratch_dir();
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    RouxError *error = NULL;
    g_assert_false(roux_event_writer_add(writer, block, &error));
    assert_error(&error, ROUX_ERROR_DATA, "without a time");
    store_append(writer, 0, 3);
    assert_store_holds(dir, 0, 3);
}

static void test_field_limit(void)
{
    const char *dir = scratch_dir();
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    g_autoptr(GBytes) full = block_with_fields(0, ROUX_MAX_EVENT_FIELDS - 1);
    g_autoptr(GBytes) more = block_with_fields(ROUX_MAX_EVENT_FIELDS - 2, 2);
    RouxError *error = NULL;
    g_assert_true(roux_event_writer_add(writer, full, NULL));
    g_assert_false(roux_event_writer_add(writer, more, &error));
    assert_error(&error, ROUX_ERROR_LIMIT, "\"f1999\" would take event table \"t\" past its limit");

    RouxRetained outcome;
    RouxRetention retention = {.now_us = 10, .retain_us = 5};
    g_assert_true(roux_retention_apply(writer, &retention, &outcome, NULL));
    g_assert_true(roux_event_writer_add(writer, more, NULL));
    g_assert_true(roux_event_writer_commit(writer, NULL, NULL));
    g_autoptr(RouxEventTable) table = open_table(dir);
    g_assert_cmpuint(table->n_fields, ==, 3);
    g_assert_cmpstr(table->fields[0].name, ==, "time");
    g_assert_cmpstr(table->fields[2].name, ==, "f1999");
    g_assert_cmpuint(table->fields[2].kinds, ==, 1U << ROUX_DATUM_DOUBLE);
}

static void test_the_latest_keys_are_kept(void)
{
    enum { N_KEYS = 2 * ROUX_BATCH_KEYS_KEPT, N_UNCOMMITTED = 1000 };
    g_autoptr(RouxEventWriter) writer = store_writer(scratch_dir());
    RouxBatchKeys *keys = roux_batch_keys_open(writer, NULL);
    g_autoptr(json_t) state = json_object();
    char key[16];
    for (int i = 1; i <= N_KEYS + N_UNCOMMITTED; i++) {
        g_snprintf(key, sizeof key, "%d", i);
        roux_batch_keys_add(keys, key, (uint64_t)i);
        if (i % N_UNCOMMITTED == 0 && i >= N_KEYS - ROUX_BATCH_KEYS_KEPT / 2)
            g_assert_true(roux_batch_keys_save(keys, state, NULL));
        if (i == N_KEYS)
            g_assert_true(roux_event_writer_commit(writer, state, NULL));
    }
    roux_batch_keys_close(keys);

    keys = roux_batch_keys_open(writer, NULL);
    uint64_t digest = 0;
    g_assert_false(roux_batch_keys_find(keys, "1", &digest));
    for (int i = N_KEYS - ROUX_BATCH_KEYS_KEPT + 1; i <= N_KEYS + N_UNCOMMITTED; i++) {
        g_snprintf(key, sizeof key, "%d", i);
        g_assert_cmpint(roux_batch_keys_find(keys, key, &digest), ==, i <= N_KEYS);
        g_assert_cmpuint(digest, ==, MIN(i, N_KEYS));
    }
    roux_batch_keys_close(keys);
}

static void test_names_stay_in_the_store(void)
{
    static const char *const names[] = {"%2F", ".", "..", "../out", "/abs", "a b", "été", NULL};
    const char *outside = scratch_dir();
    g_autofree char *dir = g_build_filename(outside, "store", NULL);
    for (size_t i = 0; names[i]; i++) {
        g_autoptr(RouxEventWriter) writer = roux_event_writer_open(dir, names[i], NULL, NULL);
        store_append(writer, 0, 1);
    }
    g_auto(GStrv) listed = roux_event_store_list(dir);
    g_assert_true(g_strv_equal((const char *const *)listed, names));
    g_auto(GStrv) strays = roux_event_store_list(outside);
    g_assert_null(strays[0]);

    RouxError *error = NULL;
    g_autofree char *too_long = g_strnfill(256, 'x');
    g_assert_null(roux_event_writer_open(dir, "", NULL, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "cannot name an event table");
    g_assert_null(roux_event_writer_open(dir, too_long, NULL, &error));
    assert_error(&error, ROUX_ERROR_USAGE, "1 to 255 bytes");
}

static void interrupt(void *flag, RouxSay kind, const char *text)
{
    g_assert_true(kind == ROUX_SAY_NOTICE && strstr(text, "waiting for another writer"));
    *(atomic_bool *)flag = true;
}

static void test_one_writer_at_a_time(void)
{
    const char *dir = scratch_dir();
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    atomic_bool has_waited = false;
    RouxMonitor monitor = {.interrupted = &has_waited, .say = interrupt, .data = &has_waited};
    RouxError *error = NULL;
    int64_t start_us = g_get_monotonic_time();
    g_assert_null(roux_event_writer_open(dir, "t", &monitor, &error));
    g_assert_cmpint(g_get_monotonic_time() - start_us, >=, G_USEC_PER_SEC);
    assert_error(&error, ROUX_ERROR_CANCELLED, "");
}

static void test_a_reader_holds_only_its_own_blocks(void)
{
    const char *dir = scratch_dir();
    RouxEventWriter *writer = store_writer(dir);
    store_append(writer, 0, BIG);
    RouxEventTable *old = open_table(dir);
    for (int64_t round = 1; round <= 3; round++) {
        g_autoptr(RouxEventTable) passing = open_table(dir);
        roux_event_writer_clear(writer);
        store_append(writer, round * BIG, BIG);
    }
    g_assert_cmpuint(store_count_files(dir, "*.block", NULL), ==, 3);
    g_autoptr(StoreRows) rows = store_read_table(old);
    g_assert_cmpint(rows->n_events, ==, BIG);
    g_assert_cmpint(rows->events[0].id, ==, 0);
    roux_event_table_unref(old);
    roux_event_writer_close(writer);
    g_assert_cmpuint(store_count_files(dir, "*", NULL), ==, 2);
}

enum { WINDOW = 2 * BIG };

/* Commits, merges and drops until it is killed, and tells each commit's end through `fd`. */
static G_NORETURN void write_for_ever(const char *dir, int64_t next, uint32_t seed, int fd)
{
    GRand *random = g_rand_new_with_seed(seed);
    RouxEventWriter *writer = store_writer(dir);
    for (;;) {
        int64_t n = g_rand_int(random) % 4 ? g_rand_int_range(random, 1, 50) : BIG;
        RouxRetention retention = {.now_us = next, .retain_us = WINDOW};
        RouxRetained outcome;
        if (n == BIG)
            g_assert_true(roux_retention_apply(writer, &retention, &outcome, NULL));
        store_append(writer, next, n);
        next += n;
        if (write(fd, &next, sizeof next) != sizeof next)
            _exit(1);
    }
}

/* The rows are consecutive, and end where the state that was committed with them says. */
static int64_t check_consistent(const char *dir, int64_t acknowledged)
{
    g_autoptr(StoreRows) rows = store_read(dir);
    g_assert_cmpuint(rows->n_damaged, ==, 0);
    g_assert_cmpint(rows->next, >=, acknowledged);
    g_assert_cmpint(rows->n_events, >=, MIN(rows->next, WINDOW));
    for (int64_t i = 0; i < rows->n_events; i++)
        g_assert_true(rows->events[i].id == rows->next - rows->n_events + i);
    return rows->next;
}

static void test_readers_and_kills(void)
{
    const char *dir = scratch_dir();
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    int64_t next = 0;
    for (int round = 0; round < (g_test_thorough() ? 1000 : 12); round++) {
        int ends[2];
        g_assert_cmpint(pipe(ends), ==, 0);
        uint32_t seed = g_rand_int(random);
        pid_t child = fork();
        if (child == 0) {
            close(ends[0]);
            write_for_ever(dir, next, seed, ends[1]);
        }
        close(ends[1]);
        g_assert_cmpint(read(ends[0], &next, sizeof next), ==, sizeof next);
        for (int n_reads = round % 3; n_reads > 0; n_reads--)
            next = check_consistent(dir, next);
        g_usleep(g_rand_int(random) % 10000);
        kill(child, SIGKILL);
        int status;
        g_assert_true(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGKILL);
        for (int64_t end; read(ends[0], &end, sizeof end) == sizeof end;)
            next = MAX(next, end);
        close(ends[0]);
        next = check_consistent(dir, next);
    }
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    assert_no_leftovers(dir);
}

static void test_killed_before_the_first_commit(void)
{
    const char *dir = scratch_dir();
    pid_t child = fork();
    if (child == 0) {
        store_add(store_writer(dir), 0, BIG, NULL);
        raise(SIGKILL);
    }
    waitpid(child, NULL, 0);
    g_assert_cmpuint(store_count_files(dir, "*.block", NULL), ==, 1);
    assert_no_table(dir);
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    store_append(writer, 0, 1);
    g_assert_cmpuint(store_count_files(dir, "*", NULL), ==, 1);
}

/* Appends until a file may grow no more, and gives the end of the last commit that returned. */
static int64_t fill_disk(const char *dir, int64_t next, int64_t batch, rlim_t max_bytes)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    RouxError *error = NULL;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){max_bytes, usual.rlim_max});
    while (store_try_append(writer, next, batch, &error))
        next += batch;
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_error(&error, ROUX_ERROR_IO, "File too large");
    return next;
}

static void test_full_disk(void)
{
    signal(SIGXFSZ, SIG_IGN);
    const char *dir = scratch_dir();
    fill_disk(dir, 0, BIG, 100);
    fill_disk(dir, 0, 1, 100);
    assert_no_table(dir);
    int64_t next = 0;
    for (rlim_t max_bytes = 3000; max_bytes > 0; max_bytes -= 125) {
        next = fill_disk(dir, next, max_bytes % 1000 == 500 ? BIG : 2, max_bytes);
        assert_store_holds(dir, 0, next);
        assert_no_leftovers(dir);
    }
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    store_append(writer, next, BIG);
    assert_store_holds(dir, 0, next + BIG);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/event-table/only-commits-count", test_only_commits_count);
    g_test_add_func("/event-table/state-and-version", test_state_and_version);
    g_test_add_func("/event-table/small-blocks-merge-in-order", test_small_blocks_merge_in_order);
    g_test_add_func("/event-table/a-block-without-times", test_a_block_without_times_is_refused);
    g_test_add_func("/event-table/field-limit", test_field_limit);
    g_test_add_func("/event-table/the-latest-keys-are-kept", test_the_latest_keys_are_kept);
    g_test_add_func("/event-table/names-stay-in-the-store", test_names_stay_in_the_store);
    g_test_add_func("/event-table/one-writer-at-a-time", test_one_writer_at_a_time);
    g_test_add_func("/event-table/a-reader-holds-only-its-own-blocks",
                    test_a_reader_holds_only_its_own_blocks);
    g_test_add_func("/event-table/readers-and-kills", test_readers_and_kills);
    g_test_add_func("/event-table/killed-before-the-first-commit",
                    test_killed_before_the_first_commit);
    g_test_add_func("/event-table/full-disk", test_full_disk);
    return g_test_run();
}
