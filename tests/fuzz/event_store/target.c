/* A byte that chooses a query, and then a block or a log, whose checksums are made right. */
#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "eventstore/store/audit.h"
#include "eventstore/store/block_format.h"
#include "eventstore/store/staging.h"
#include "eventstore/store/summary.h"
#include "fuzz/event_store/checksums.h"
#include "fuzz/events.h"

/* A longer block has nothing that one of three chunks lacks, and is slow to check. */
enum { MAX_ROWS = 3 * ROUX_CHUNK_ROWS };

/* A column's value in every row, which borrows from the view. NULL if it is damaged. */
static RouxDatum *decode(RouxColumnView *view, const RouxBlock *block, size_t column)
{
    RouxError *error = NULL;
    if (!roux_view_open(view, block, &block->columns[column], &error)) {
        fuzz_refused(&error);
        return NULL;
    }
    RouxDatum *data = g_new0(RouxDatum, block->n_rows);
    for (size_t chunk = 0; chunk < roux_count_chunks(block->n_rows); chunk++)
        roux_view_data(view, chunk, data + chunk * ROUX_CHUNK_ROWS);
    return data;
}

/* Whatever values a column has, encoding them anew loses nothing. */
static void check_encoding(const RouxDatum *data, size_t n_rows)
{
    g_autoptr(RouxDraft) draft = roux_draft_new();
    uint32_t field = roux_draft_field(draft, "c", 1);
    roux_draft_extend(draft, n_rows);
    bool is_empty = true;
    for (size_t row = 0; row < n_rows; row++) {
        if (data[row].kind == ROUX_DATUM_DOUBLE && isnan(data[row].f64))
            return;
        if (data[row].kind != ROUX_DATUM_NULL)
            roux_draft_put(draft, row, field, data[row]);
        is_empty &= data[row].kind == ROUX_DATUM_NULL;
    }
    if (is_empty)
        return;
    g_autoptr(GBytes) bytes = roux_draft_encode(draft, NULL);
    g_autoptr(RouxBlock) block = roux_block_open(bytes, NULL);
    g_assert_nonnull(block);
    g_autoptr(RouxColumnView) view = roux_view_new();
    g_autofree RouxDatum *back = decode(view, block, 0);
    g_assert_nonnull(back);
    for (size_t row = 0; row < n_rows; row++)
        g_assert_true(back[row].kind == data[row].kind &&
                      !roux_datum_compare(back[row], data[row]));
}

static bool check_columns(const RouxBlock *block)
{
    g_autoptr(RouxColumnView) view = roux_view_new();
    bool is_intact = true;
    for (size_t i = 0; i < roux_block_inside(block)->n_stored; i++) {
        g_autofree RouxDatum *data = decode(view, block, i);
        if (data)
            check_encoding(data, block->n_rows);
        is_intact &= data != NULL;
    }
    return is_intact;
}

/* The same rows, as Roux would encode them. */
static RouxEventTable *copy_of(const RouxEventTable *table)
{
    RouxContents *contents = roux_contents_new();
    for (size_t i = 0; i < table->n_fields; i++)
        roux_contents_add_field(contents, table->fields[i].name, table->fields[i].kinds);
    const RouxBlock *block = roux_event_table_block(table, 0, NULL);
    g_autofree uint8_t *kept = memset(g_malloc(block->n_rows), 1, block->n_rows);
    g_autoptr(RouxDraft) draft = roux_draft_new();
    g_assert_true(roux_draft_copy(draft, block, kept, NULL, NULL));
    g_autoptr(GBytes) bytes = roux_draft_encode(draft, NULL);
    g_autoptr(RouxStoredBlock) copy = roux_stored_from_bytes(bytes, NULL);
    g_assert_true(copy && roux_block_audit(copy->opened, NULL));
    roux_contents_add_block(contents, copy);
    return fuzz_events_table_take(contents);
}

/* Any block can be decoded. But queries rely on its directory, so they are run only if each block
 * that opens passes the audit that a leaf gives it. */
static bool check_table_take(RouxContents *contents, const char *sql, bool is_lone_block)
{
    g_autoptr(RouxEventTable) table = fuzz_events_table_take(contents);
    bool is_intact = !table->damage[0], is_forged = false;
    int64_t n_rows = table->n_lost_rows;
    RouxError *error = NULL;
    for (size_t i = 0; i < table->n_blocks; i++) {
        const RouxBlock *block = roux_event_table_block(table, i, &error);
        if (block && block->n_rows > MAX_ROWS)
            return false;
        is_intact &= block ? check_columns(block) : fuzz_refused(&error);
        if (block && !roux_block_audit(block, &error))
            is_forged = !fuzz_refused(&error);
        n_rows += table->blocks[i].n_rows;
    }

    g_autoptr(RouxTableSummary) summary = roux_table_summarise(table, NULL, &error);
    if (!summary)
        return fuzz_refused(&error);
    g_assert_cmpint(summary->n_rows + summary->n_lost_rows, ==, n_rows);
    g_assert_true(!is_intact || summary->damage->len == 0);
    g_autofree char *answer = is_forged ? NULL : fuzz_events_answer(table, sql);
    if (answer && is_lone_block) {
        g_autoptr(RouxEventTable) copy = copy_of(table);
        g_autofree char *expected = fuzz_events_answer(copy, sql);
        g_assert_cmpstr(answer, ==, expected);
    }
    return is_intact && answer;
}

/* As a leaf takes one from its client. */
static RouxContents *read_block(GBytes *bytes, RouxError **err)
{
    g_autoptr(RouxStoredBlock) block = roux_stored_from_bytes(bytes, err);
    if (!block)
        return NULL;
    RouxContents *contents = roux_contents_new();
    roux_contents_add_block(contents, block);
    roux_contents_add_fields_of(contents, block->opened);
    return contents;
}

static RouxContents *read_log(const char *bytes, size_t size, RouxError **err)
{
    int fd = memfd_create("log", MFD_CLOEXEC);
    g_assert_cmpint(write(fd, bytes, size), ==, size);
    RouxLog log;
    RouxContents *contents = roux_log_read(fd, "log", &log, err);
    close(fd);
    return contents;
}

bool fuzz_event_store(FuzzInput input)
{
    const char *sql = fuzz_take_query(&input);
    size_t size = input.length;
    if (size == 0)
        return false;
    char *bytes = g_memdup2(input.bytes, size);
    g_autoptr(GBytes) owner = g_bytes_new_take(bytes, size);
    bool is_block = mend_block_checksums(bytes, size) != 0;
    if (!is_block)
        mend_log_checksums(bytes, size);
    RouxError *error = NULL;
    RouxContents *contents = is_block ? read_block(owner, &error) : read_log(bytes, size, &error);
    return contents ? check_table_take(contents, sql, is_block) : fuzz_refused(&error);
}
