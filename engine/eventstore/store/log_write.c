#include <unistd.h>

#include "eventstore/store/disk.h"
#include "eventstore/store/log.h"

static void append_with_nul(GString *out, const char *text)
{
    g_string_append_len(out, text, (gssize)strlen(text) + 1);
}

static int append_json(const char *bytes, size_t size, void *out)
{
    g_string_append_len(out, bytes, (gssize)size);
    return 0;
}

/* The sealed part of a record, with its header and block entries still blank. NULL if the state
 * is not JSON. */
static GString *lay_out(const RouxContents *contents)
{
    size_t blank = sizeof(RouxRecordHeader) + contents->blocks->len * sizeof(RouxBlockEntry);
    g_autoptr(GString) record = g_string_set_size(g_string_new(NULL), blank);
    for (size_t i = 0; i < contents->fields->len; i++) {
        const RouxEventField *field = &g_array_index(contents->fields, RouxEventField, i);
        append_with_nul(g_string_append_c(record, (char)field->kinds), field->name);
    }
    for (size_t i = 0; i < contents->damage->len; i++)
        append_with_nul(record, contents->damage->pdata[i]);
    if (json_object_size(contents->state) &&
        json_dump_callback(contents->state, append_json, record, JSON_COMPACT) != 0)
        return NULL;
    return g_steal_pointer(&record);
}

size_t roux_log_record_size(const RouxContents *contents)
{
    g_autoptr(GString) record = lay_out(contents);
    return (record ? record->len : 0) + ROUX_RECORD_ALIGNMENT;
}

/* Between the two snapshots, so that one bad sector cannot take both; less in a small table. */
static size_t gap_size(const RouxContents *contents)
{
    enum { SECTOR = 4096, ROWS_PER_BYTE = 64 };
    return MIN((size_t)contents->n_rows / ROWS_PER_BYTE, SECTOR);
}

size_t roux_log_new_size(const RouxContents *contents)
{
    return sizeof(RouxLogMark) + 2 * roux_log_record_size(contents) + gap_size(contents);
}

static void pad(GString *out, size_t min_size)
{
    while (out->len < min_size || out->len % ROUX_RECORD_ALIGNMENT)
        g_string_append_c(out, '\0');
}

/* Fills in the entries of a record that will lie at `at`, and appends the blocks that need it. */
static void add_blocks(GString *record, const GPtrArray *blocks, size_t at)
{
    for (size_t i = 0; i < blocks->len; i++) {
        const RouxStoredBlock *block = blocks->pdata[i];
        RouxBlockEntry entry = {
            .file = block->file,
            .log_at = block->file ? 0 : at + record->len,
            .checksum = block->checksum,
            .min_time = block->info.min_time,
            .max_time = block->info.max_time,
            .n_bytes = (uint32_t)block->info.n_bytes,
            .n_rows = block->info.n_rows,
            .is_sampled = block->info.is_sampled,
        };
        memcpy(record->str + sizeof(RouxRecordHeader) + i * sizeof entry, &entry, sizeof entry);
        if (!block->file)
            g_string_append_len(record, g_bytes_get_data(block->bytes, NULL),
                                (gssize)g_bytes_get_size(block->bytes));
    }
}

/* Seals the first `sealed_size` bytes, with the rest as their tail. */
static void seal_record(GString *record, size_t sealed_size, const RouxContents *contents,
                        RouxLogPoint point)
{
    pad(record, 0);
    size_t tail_size = record->len - sealed_size;
    RouxRecordHeader header = {
        .point = point,
        .version = contents->version,
        .n_lost_rows = contents->n_lost_rows,
        .tail_size = tail_size,
        .tail_checksum = roux_checksum(record->str + sealed_size, tail_size, 0),
        .n_blocks = contents->blocks->len,
        .n_fields = contents->fields->len,
        .n_damage = contents->damage->len,
    };
    memcpy(record->str, &header, sizeof header);
    roux_seal_write(record->str, sealed_size, ROUX_RECORD_MAGIC);
}

static bool write_record(int fd, GString *record, size_t sealed_size, const RouxContents *contents,
                         RouxLog *log)
{
    seal_record(record, sealed_size, contents, log->point);
    log->size += record->len;
    return roux_file_write_at(fd, record->str, record->len, log->size - record->len);
}

static bool write_mark(int fd, RouxLogPoint point)
{
    RouxLogMark mark = {.point = point};
    roux_seal_write(&mark, sizeof mark, ROUX_MARK_MAGIC);
    return roux_file_write_at(fd, &mark, sizeof mark, 0);
}

static bool refuse_state(const char *path, RouxError **err)
{
    return roux_error_set(err, ROUX_ERROR_DATA, "cannot write the state of %s as JSON", path);
}

bool roux_log_create(int fd, const char *path, const RouxContents *contents, RouxLog *log,
                     RouxError **err)
{
    g_autoptr(GString) record = lay_out(contents);
    if (!record)
        return refuse_state(path, err);
    size_t sealed_size = record->len;
    *log = (RouxLog){
        .point = {(uint64_t)g_random_int() << 32 | g_random_int(), 0, contents->n_rows},
        .size = sizeof(RouxLogMark),
        .snapshot_bytes = sealed_size,
        .is_whole = true,
        .has_snapshot = true,
    };
    add_blocks(record, contents->blocks, log->size);
    pad(record, sealed_size + gap_size(contents));
    return (write_mark(fd, log->point) && write_record(fd, record, sealed_size, contents, log) &&
            write_record(fd, g_string_truncate(record, sealed_size), sealed_size, contents, log) &&
            fsync(fd) == 0) ||
           roux_error_errno(err, "cannot write %s", path);
}

bool roux_log_append(int fd, const char *path, const RouxContents *added, RouxLog *log,
                     RouxError **err)
{
    g_autoptr(GString) record = lay_out(added);
    if (!record)
        return refuse_state(path, err);
    size_t sealed_size = record->len;
    add_blocks(record, added->blocks, log->size);
    log->point.n_commits++;
    log->point.n_rows += added->n_rows;
    log->commit_bytes += sealed_size;
    if (!write_record(fd, record, sealed_size, added, log) || fdatasync(fd) != 0)
        return roux_error_errno(err, "cannot write %s", path);
    /* A mark that lags does no harm, so it goes to the disk with the next commit. */
    write_mark(fd, log->point);
    return true;
}
