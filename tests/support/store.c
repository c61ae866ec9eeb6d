#include "store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static RouxDatum tag_of(int64_t id)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
    return roux_datum_bytes(ROUX_DATUM_TEXT, letters + id % 13, (size_t)(id % 7));
}

GBytes *store_block(int64_t first, int64_t n, TimeOf time_of)
{
    g_autoptr(RouxDraft) draft = roux_draft_new();
    uint32_t time = roux_draft_field(draft, "time", 4), number = roux_draft_field(draft, "id", 2);
    uint32_t tag = roux_draft_field(draft, "tag", 3);
    for (int64_t id = first; id < first + n; id++) {
        const RouxFieldValue values[] = {
            {time, roux_datum_i64(ROUX_DATUM_TIME, time_of ? time_of(id) : id)},
            {number, roux_datum_i64(ROUX_DATUM_INTEGER, id)},
            {tag, tag_of(id)},
        };
        roux_draft_add(draft, values, G_N_ELEMENTS(values));
    }
    return roux_draft_encode(draft, NULL);
}

RouxEventWriter *store_writer(const char *dir)
{
    RouxError *error = NULL;
    RouxEventWriter *writer = roux_event_writer_open(dir, "t", NULL, &error);
    assert_no_error(error);
    return writer;
}

static bool try_add(RouxEventWriter *writer, int64_t first, int64_t n, TimeOf time_of,
                    RouxError **err)
{
    for (int64_t done = 0; done < n; done += ROUX_BLOCK_ROWS) {
        g_autoptr(GBytes) block =
            store_block(first + done, MIN(n - done, ROUX_BLOCK_ROWS), time_of);
        if (!roux_event_writer_add(writer, block, err))
            return false;
    }
    return true;
}

void store_add(RouxEventWriter *writer, int64_t first, int64_t n, TimeOf time_of)
{
    RouxError *error = NULL;
    try_add(writer, first, n, time_of, &error);
    assert_no_error(error);
}

bool store_try_append(RouxEventWriter *writer, int64_t first, int64_t n, RouxError **err)
{
    g_autoptr(json_t) state = json_pack("{sI}", "next", (json_int_t)first + n);
    return try_add(writer, first, n, NULL, err) && roux_event_writer_commit(writer, state, err);
}

void store_append(RouxEventWriter *writer, int64_t first, int64_t n)
{
    RouxError *error = NULL;
    store_try_append(writer, first, n, &error);
    assert_no_error(error);
}

void store_rows_free(StoreRows *rows)
{
    if (rows)
        g_free(rows->events);
    g_free(rows);
}

static RouxDatum *read_numbers(const RouxBlock *block, const char *name, RouxError **err)
{
    size_t n;
    const RouxBlockColumn *columns = roux_block_field(block, name, &n);
    return roux_block_numbers(block, columns, n, err);
}

static bool check_tags(const RouxBlock *block, const RouxDatum *ids, RouxError **err)
{
    size_t n;
    g_autoptr(RouxColumnView) view = roux_view_new();
    if (!roux_view_open(view, block, roux_block_field(block, "tag", &n), err))
        return false;
    RouxDatum tags[ROUX_CHUNK_ROWS];
    for (size_t row = 0; row < block->n_rows; row++) {
        if (row % ROUX_CHUNK_ROWS == 0)
            roux_view_data(view, row / ROUX_CHUNK_ROWS, tags);
        g_assert_true(roux_datum_compare(tags[row % ROUX_CHUNK_ROWS], tag_of(ids[row].i64)) == 0);
    }
    return true;
}

static bool read_block(const RouxEventTable *table, size_t index, StoreRows *rows, RouxError **err)
{
    const RouxBlockInfo *info = &table->blocks[index];
    const RouxBlock *block = roux_event_table_block(table, index, err);
    g_autofree RouxDatum *ids = block ? read_numbers(block, "id", err) : NULL;
    g_autofree RouxDatum *times = ids ? read_numbers(block, ROUX_TIME_FIELD, err) : NULL;
    g_autofree RouxDatum *weights = times ? read_numbers(block, ROUX_RATE_FIELD, err) : NULL;
    if (!weights || !check_tags(block, ids, err))
        return false;
    rows->events = g_renew(StoreEvent, rows->events, rows->n_events + info->n_rows);
    for (size_t row = 0; row < info->n_rows; row++) {
        RouxDatum rate = weights[row];
        StoreEvent event = {ids[row].i64, times[row].i64,
                            rate.kind == ROUX_DATUM_DOUBLE ? rate.f64 : (double)MAX(rate.i64, 1)};
        g_assert_true(event.time >= info->min_time && event.time <= info->max_time);
        g_assert_true(event.weight == 1 || info->is_sampled);
        rows->events[rows->n_events++] = event;
    }
    return true;
}

StoreRows *store_read_table(const RouxEventTable *table)
{
    StoreRows *rows = g_new(StoreRows, 1);
    *rows = (StoreRows){.n_lost = table->n_lost_rows,
                        .n_damaged = g_strv_length((char **)table->damage),
                        .n_blocks = table->n_blocks,
                        .next = json_integer_value(json_object_get(table->state, "next"))};
    for (size_t i = 0; i < table->n_blocks; i++) {
        RouxError *error = NULL;
        if (read_block(table, i, rows, &error))
            continue;
        assert_error(&error, ROUX_ERROR_DATA, "");
        rows->n_lost += table->blocks[i].n_rows;
        rows->n_damaged++;
    }
    return rows;
}

StoreRows *store_read(const char *dir)
{
    RouxError *error = NULL;
    g_autoptr(RouxEventTable) table = roux_event_table_open(dir, "t", &error);
    assert_no_error(error);
    return store_read_table(table);
}

void assert_store_holds(const char *dir, int64_t first, int64_t end)
{
    g_autoptr(StoreRows) rows = store_read(dir);
    g_assert_cmpuint(rows->n_damaged, ==, 0);
    g_assert_cmpint(rows->n_events, ==, end - first);
    for (int64_t i = 0; i < rows->n_events; i++)
        g_assert_cmpint(rows->events[i].id, ==, first + i);
}

const char *store_path(const char *dir, const char *file)
{
    g_autofree char *path = g_build_filename(dir, "t", file, NULL);
    return g_intern_string(path);
}

size_t store_count_files(const char *dir, const char *glob, int64_t *n_bytes)
{
    size_t n = 0;
    g_autoptr(GDir) folder = g_dir_open(store_path(dir, NULL), 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        struct stat status;
        if (!g_pattern_match_simple(glob, name) || stat(store_path(dir, name), &status) != 0)
            continue;
        n++;
        if (n_bytes)
            *n_bytes += status.st_size;
    }
    return n;
}

void store_flip(const char *path, int64_t offset)
{
    int fd = open(path, O_RDWR | O_CLOEXEC);
    off_t at = lseek(fd, offset, offset < 0 ? SEEK_END : SEEK_SET);
    uint8_t byte;
    g_assert_cmpint(pread(fd, &byte, 1, at), ==, 1);
    byte = ~byte;
    g_assert_cmpint(pwrite(fd, &byte, 1, at), ==, 1);
    close(fd);
}
