/* Damage to a table's files gives the right rows or is named, and nothing damaged is destroyed. */
#include <unistd.h>

#include "../support/store.h"
#include "eventstore/store/block_format.h"
#include "eventstore/store/log.h"
#include "eventstore/store/retention.h"

enum { BIG = 33000 /* rows that get a file */ };

static GBytes *load(const char *path)
{
    char *bytes;
    gsize size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

static void save(const char *path, GBytes *bytes)
{
    g_assert_true(g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL),
                                           (gssize)g_bytes_get_size(bytes),
                                           G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static int64_t size_of(const char *dir, const char *file)
{
    int64_t size = 0;
    store_count_files(dir, file, &size);
    return size;
}

/* The snapshot has the first of `n_commits` commits. */
static const char *make_table(int64_t n_commits, int64_t n_each)
{
    const char *dir = scratch_dir();
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    for (int64_t i = 0; i < n_commits; i++)
        store_append(writer, i * n_each, n_each);
    return dir;
}

/* Every event is either there, in order and unchanged, or counted as lost. Gives how many are. */
static int64_t check_accounted_for(const char *dir, int64_t n_events)
{
    g_autoptr(StoreRows) rows = store_read(dir);
    g_assert_cmpint(rows->n_events + rows->n_lost, ==, n_events);
    g_assert_true((rows->n_lost > 0) == (rows->n_damaged > 0));
    for (int64_t i = 0; i < rows->n_events; i++) {
        const StoreEvent *event = &rows->events[i];
        g_assert_true(event->time == event->id && event->id < n_events);
        g_assert_true(i == 0 || event->id > event[-1].id);
    }
    return rows->n_lost;
}

static void test_every_byte_of_a_log(void)
{
    const char *dir = make_table(3, 5), *path = store_path(dir, "log");
    int64_t size = size_of(dir, "log");
    for (int64_t at = 0; at < size; at++) {
        store_flip(path, at);
        g_assert_cmpint(check_accounted_for(dir, 15), <=, 5);
        store_flip(path, at);
    }
    for (int64_t at = size - 1; at >= (int64_t)sizeof(RouxLogMark); at--) {
        g_assert_cmpint(truncate(path, at), ==, 0);
        check_accounted_for(dir, 15);
    }
    RouxError *error = NULL;
    for (int64_t at = sizeof(RouxLogMark) - 1; at >= 0; at--) {
        g_assert_cmpint(truncate(path, at), ==, 0);
        g_assert_null(roux_event_table_open(dir, "t", &error));
        assert_error(&error, ROUX_ERROR_DATA, "log is missing or damaged throughout");
    }
}

static void test_every_byte_of_a_block(void)
{
    /* A small block gets a file once a large one follows it. */
    const char *dir = scratch_dir(), *path = store_path(dir, "00000002.block");
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    store_add(writer, 0, 40, NULL);
    store_append(writer, 40, BIG);
    g_assert_cmpint(unlink(store_path(dir, "00000001.block")), ==, 0);
    int64_t size = size_of(dir, "00000002.block");
    for (int64_t at = 0; at < size; at++) {
        store_flip(path, at);
        g_assert_cmpint(check_accounted_for(dir, BIG + 40), ==,
                        BIG + (at < size - ROUX_BITS_SLACK ? 40 : 0));
        store_flip(path, at);
    }
    for (int64_t at = size - 1; at >= 0; at--) {
        g_assert_cmpint(truncate(path, at), ==, 0);
        g_assert_cmpint(check_accounted_for(dir, BIG + 40), ==, BIG + 40);
    }
}

static void test_files_that_change_under_a_reader(void)
{
    const char *dir = make_table(2, BIG);
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    store_append(writer, 2 * BIG, 5000);
    g_autoptr(RouxEventTable) table = roux_event_table_open(dir, "t", NULL);
    store_rows_free(store_read_table(table));
    g_assert_cmpint(truncate(store_path(dir, "00000001.block"), 0), ==, 0);
    store_flip(store_path(dir, "00000002.block"), -ROUX_BITS_SLACK - 1);
    g_assert_cmpint(truncate(store_path(dir, "log"), 0), ==, 0);
    g_autoptr(StoreRows) rows = store_read_table(table);
    g_assert_cmpuint(rows->n_damaged, ==, 3);
}

static void test_files_that_change_under_a_writer(void)
{
    const char *dir = make_table(2, 5);
    g_autoptr(RouxEventWriter) writer = store_writer(dir);
    g_assert_cmpint(truncate(store_path(dir, "log"), 0), ==, 0);
    store_append(writer, 10, 5);
    assert_store_holds(dir, 0, 15);

    RouxError *error = NULL;
    g_assert_cmpint(rename(store_path(dir, NULL), store_path(dir, "../moved")), ==, 0);
    g_assert_false(store_try_append(writer, 15, 5, &error));
    assert_error(&error, ROUX_ERROR_IO, "was removed while it was being written");
}

static void test_a_swapped_file(void)
{
    const char *dir = make_table(2, BIG);
    g_autoptr(GBytes) other = load(store_path(dir, "00000002.block"));
    save(store_path(dir, "00000001.block"), other);
    g_assert_cmpint(check_accounted_for(dir, 2 * BIG), ==, BIG);
}

/* A commit under way has bytes in the file, but is not yet in the mark. */
static void test_a_torn_tail_is_no_damage(void)
{
    const char *dir = make_table(2, 5), *path = store_path(dir, "log");
    g_autoptr(GBytes) before = load(path);
    RouxEventWriter *writer = store_writer(dir);
    store_append(writer, 10, 5);
    roux_event_writer_close(writer);
    g_autoptr(GByteArray) after = g_bytes_unref_to_array(load(path));
    memcpy(after->data, g_bytes_get_data(before, NULL), sizeof(RouxLogMark));
    g_autoptr(GBytes) unmarked = g_bytes_new(after->data, after->len);
    save(path, unmarked);
    assert_store_holds(dir, 0, 15);
    store_flip(path, -100);
    assert_store_holds(dir, 0, 10);
    for (size_t size = after->len - 1; size > g_bytes_get_size(before); size--) {
        g_assert_cmpint(truncate(path, (off_t)size), ==, 0);
        assert_store_holds(dir, 0, 10);
    }
    writer = store_writer(dir);
    store_append(writer, 10, 7);
    roux_event_writer_close(writer);
    assert_store_holds(dir, 0, 17);
}

static void assert_repairs(const char *dir, int64_t n_left, const char *fragment)
{
    g_auto(GStrv) report = roux_event_table_repair(dir, "t", NULL, NULL, NULL);
    g_assert_nonnull(strstr(report[0], fragment));
    g_autoptr(StoreRows) rows = store_read(dir);
    g_assert_cmpuint(rows->n_damaged, ==, 0);
    g_assert_cmpint(rows->n_events, ==, n_left);
}

static void assert_is_aside(const char *dir, const char *file)
{
    g_autofree char *aside = g_build_filename("damaged", file, NULL);
    g_assert_true(g_file_test(store_path(dir, aside), G_FILE_TEST_EXISTS));
}

static void test_a_writer_keeps_a_damaged_commit(void)
{
    const char *dir = make_table(1, BIG);
    int64_t second_at = size_of(dir, "log");
    RouxEventWriter *writer = store_writer(dir);
    store_append(writer, BIG, BIG);
    store_append(writer, 2 * BIG, 5);
    roux_event_writer_close(writer);
    store_flip(store_path(dir, "log"), second_at + 30);

    writer = store_writer(dir);
    store_add(writer, 0, BIG, NULL);
    roux_event_writer_close(writer);
    g_assert_cmpuint(store_count_files(dir, "*.block", NULL), ==, 2);
    writer = store_writer(dir);
    store_append(writer, 2 * BIG + 5, 5);
    roux_event_writer_close(writer);
    g_assert_cmpint(check_accounted_for(dir, 2 * BIG + 10), ==, BIG);
    assert_is_aside(dir, "log");
    assert_is_aside(dir, "00000002.block");
    assert_repairs(dir, BIG + 10, "which lost 33,000 events");
}

static void test_a_merge_keeps_a_damaged_block(void)
{
    const char *dir = make_table(3, 5);
    store_flip(store_path(dir, "log"), -100);
    RouxEventWriter *writer = store_writer(dir);
    for (int64_t id = 15; id < 300; id++)
        store_add(writer, id, 1, NULL);
    RouxRetention retention = {.now_us = 13, .retain_us = 12, .thin_after_us = 300, .thin_rate = 2};
    RouxRetained outcome;
    g_assert_true(roux_retention_apply(writer, &retention, &outcome, NULL));
    store_append(writer, 300, 1);
    roux_event_writer_close(writer);
    g_autoptr(StoreRows) rows = store_read(dir);
    g_assert_cmpint(rows->n_lost, ==, 5);
    g_assert_cmpint(rows->n_events, ==, 295);
    assert_repairs(dir, 295, ".block is damaged, which lost 5 events");
}

static void test_a_lost_state_stops_writers(void)
{
    for (int is_gone = 0; is_gone <= 1; is_gone++) {
        const char *dir = make_table(1, BIG), *path = store_path(dir, "log");
        store_flip(path, sizeof(RouxLogMark));
        assert_store_holds(dir, 0, BIG);
        store_flip(path, -20);
        g_assert_cmpint(check_accounted_for(dir, BIG), ==, BIG);
        if (is_gone)
            unlink(path);
        RouxError *error = NULL;
        g_assert_null(roux_event_writer_open(dir, "t", NULL, &error));
        assert_error(&error, ROUX_ERROR_DATA, "no longer knows what it has loaded");
        assert_repairs(dir, 0, "damaged");
        assert_is_aside(dir, "00000001.block");
    }
}

static void test_a_bad_sector_leaves_a_snapshot(void)
{
    enum { SECTOR = 4096, N_EVENTS = 4 * ROUX_BLOCK_ROWS };
    const char *dir = make_table(1, N_EVENTS);
    for (int64_t at = 0; at < SECTOR; at++)
        store_flip(store_path(dir, "log"), at);
    assert_store_holds(dir, 0, N_EVENTS);
}

static void advance_format(const char *path)
{
    g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(load(path));
    RouxSeal *seal = (RouxSeal *)bytes->data;
    seal->format++;
    seal->checksum = roux_checksum(seal->magic, seal->size - offsetof(RouxSeal, magic), 0);
    g_autoptr(GBytes) newer = g_bytes_new(bytes->data, bytes->len);
    save(path, newer);
}

static void test_a_newer_format_is_refused(void)
{
    const char *dir = make_table(1, BIG);
    RouxError *error = NULL;
    advance_format(store_path(dir, "00000001.block"));
    g_assert_null(roux_event_table_repair(dir, "t", NULL, NULL, &error));
    assert_error(&error, ROUX_ERROR_REFUSED, "has format 2, and this Roux reads up to format 1");
    advance_format(store_path(dir, "log"));
    g_assert_null(roux_event_table_open(dir, "t", &error));
    assert_error(&error, ROUX_ERROR_REFUSED, "Use the newer Roux");
    g_assert_null(roux_event_writer_open(dir, "t", NULL, &error));
    assert_error(&error, ROUX_ERROR_REFUSED, "Use the newer Roux");
    g_assert_cmpuint(store_count_files(dir, "*", NULL), ==, 2);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/event-damage/every-byte-of-a-log", test_every_byte_of_a_log);
    g_test_add_func("/event-damage/every-byte-of-a-block", test_every_byte_of_a_block);
    g_test_add_func("/event-damage/files-that-change-under-a-reader",
                    test_files_that_change_under_a_reader);
    g_test_add_func("/event-damage/files-that-change-under-a-writer",
                    test_files_that_change_under_a_writer);
    g_test_add_func("/event-damage/a-swapped-file", test_a_swapped_file);
    g_test_add_func("/event-damage/a-torn-tail-is-no-damage", test_a_torn_tail_is_no_damage);
    g_test_add_func("/event-damage/a-writer-keeps-a-damaged-commit",
                    test_a_writer_keeps_a_damaged_commit);
    g_test_add_func("/event-damage/a-merge-keeps-a-damaged-block",
                    test_a_merge_keeps_a_damaged_block);
    g_test_add_func("/event-damage/a-lost-state-stops-writers", test_a_lost_state_stops_writers);
    g_test_add_func("/event-damage/a-bad-sector-leaves-a-snapshot",
                    test_a_bad_sector_leaves_a_snapshot);
    g_test_add_func("/event-damage/a-newer-format-is-refused", test_a_newer_format_is_refused);
    return g_test_run();
}
