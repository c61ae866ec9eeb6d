#include <errno.h>
#include <unistd.h>

#include "base/text.h"
#include "eventstore/store/disk.h"
#include "eventstore/store/log.h"

typedef struct {
    const char *path;
    GBytes *mapped;
    const char *bytes;
    RouxLog *log;
    RouxContents *contents;
    RouxLogMark mark;
    bool has_mark, has_record;
    size_t end; /* of the last record that counted */
} Reading;

/* Far more rows than a table has, and so few that such counts can be added up. */
static bool is_row_count(int64_t n)
{
    return n >= 0 && n <= INT64_C(1) << 56;
}

static RouxStoredBlock *block_of(const Reading *reading, const RouxBlockEntry *entry)
{
    size_t at = MIN(entry->log_at, reading->log->size);
    size_t size = MIN(entry->n_bytes, reading->log->size - at);
    return roux_stored_new((RouxStoredBlock){
        .info = {entry->n_rows, entry->min_time, entry->max_time, entry->is_sampled,
                 entry->n_bytes},
        .checksum = entry->checksum,
        .file = entry->file,
        .bytes = entry->file ? NULL : g_bytes_new_from_bytes(reading->mapped, at, size),
        .log_at = entry->log_at,
    });
}

/* Moves past a text and its NUL. NULL if there is none before `end`. */
static const char *take_text(const char **at, const char *end)
{
    const char *text = *at, *nul = text < end ? memchr(text, '\0', (size_t)(end - text)) : NULL;
    if (!nul)
        return NULL;
    *at = nul + 1;
    return text;
}

/* False if what the seal vouches for makes no sense, which no writer causes. */
static bool add_record(Reading *reading, const RouxRecordHeader *header, const char *record)
{
    RouxContents *contents = reading->contents;
    const char *at = record + sizeof *header, *end = record + header->seal.size, *text;
    if (header->n_blocks > (size_t)(end - at) / sizeof(RouxBlockEntry) ||
        !is_row_count(header->point.n_rows) || !is_row_count(header->n_lost_rows) ||
        !is_row_count(contents->n_lost_rows))
        return false;
    for (size_t i = 0; i < header->n_blocks; i++, at += sizeof(RouxBlockEntry)) {
        RouxBlockEntry entry;
        memcpy(&entry, at, sizeof entry);
        g_autoptr(RouxStoredBlock) block = block_of(reading, &entry);
        roux_contents_add_block(contents, block);
    }
    for (size_t i = 0; i < header->n_fields; i++) {
        if (!(text = take_text(&at, end)) || !text[0])
            return false;
        roux_contents_add_field(contents, text + 1, (uint8_t)text[0]);
    }
    for (size_t i = 0; i < header->n_damage; i++) {
        if (!(text = take_text(&at, end)))
            return false;
        g_ptr_array_add(contents->damage, g_strdup(text));
    }
    contents->n_lost_rows += header->n_lost_rows;
    contents->version = header->version;
    if (at == end)
        return true;
    g_autoptr(json_t) state = json_loadb(at, (size_t)(end - at), JSON_ALLOW_NUL, NULL);
    return json_object_update(contents->state, state) == 0;
}

/* Counts as lost the rows that the log should have come to by `point`, and has not. */
static void report_loss(Reading *reading, RouxLogPoint point, const char *what)
{
    RouxContents *contents = reading->contents;
    int64_t n_lost = MAX(point.n_rows - reading->log->point.n_rows, 0);
    g_autofree char *count = roux_count_of(n_lost, "event", "events");
    g_ptr_array_add(contents->damage, g_strdup_printf("%s %s at byte %zu, which lost %s",
                                                      reading->path, what, reading->end, count));
    contents->n_lost_rows += n_lost;
    reading->log->has_new_loss = true;
}

static bool is_record(const Reading *reading, size_t at, RouxRecordHeader *header)
{
    if (!roux_seal_read(reading->bytes + at, reading->log->size - at, ROUX_RECORD_MAGIC,
                        &header->seal) ||
        header->seal.size < sizeof *header)
        return false;
    memcpy(header, reading->bytes + at, sizeof *header);
    if (reading->has_mark)
        return header->point.salt == reading->mark.point.salt;
    return !reading->has_record || header->point.salt == reading->log->point.salt;
}

/* Whether it is the last commit, was never acknowledged, and did not all reach the file. */
static bool is_torn(const Reading *reading, const RouxRecordHeader *header, size_t tail_at)
{
    size_t room = reading->log->size - tail_at;
    if (header->point.n_commits <= reading->mark.point.n_commits || header->tail_size < room)
        return false;
    return header->tail_size > room ||
           roux_checksum(reading->bytes + tail_at, room, 0) != header->tail_checksum;
}

static bool take_record(Reading *reading, const RouxRecordHeader *header, size_t at)
{
    RouxLog *log = reading->log;
    bool is_snapshot = header->point.n_commits == 0;
    if (is_snapshot && reading->has_record)
        return true; /* its second copy */
    int64_t n_before = reading->contents->n_rows;
    if (!add_record(reading, header, reading->bytes + at))
        return false;
    if (is_snapshot) {
        log->has_snapshot = true;
        log->snapshot_bytes = header->seal.size;
    } else {
        RouxLogPoint before = header->point;
        before.n_rows -= reading->contents->n_rows - n_before;
        if (!reading->has_record || before.n_commits != log->point.n_commits + 1)
            report_loss(reading, before, "is damaged");
        log->commit_bytes += header->seal.size;
    }
    log->point = header->point;
    reading->has_record = true;
    return true;
}

static bool read_records(Reading *reading, RouxError **err)
{
    RouxLog *log = reading->log;
    size_t at = sizeof(RouxLogMark);
    while (at < log->size) {
        RouxRecordHeader header;
        if (!is_record(reading, at, &header)) {
            log->is_whole = false;
            at += ROUX_RECORD_ALIGNMENT;
            continue;
        }
        if (!roux_seal_check_format(&header.seal, err))
            return false;
        size_t tail_at = at + header.seal.size;
        if (is_torn(reading, &header, tail_at))
            break;
        if (!take_record(reading, &header, at))
            return roux_error_set(err, ROUX_ERROR_DATA, "the record at byte %zu is malformed", at);
        reading->end = at = tail_at + MIN(header.tail_size, log->size);
    }
    log->is_whole = log->is_whole && at == log->size;
    return true;
}

static void report_lost_end(Reading *reading)
{
    RouxLog *log = reading->log;
    bool is_behind = !reading->has_record || reading->mark.point.n_commits > log->point.n_commits;
    if (is_behind && reading->has_mark) {
        report_loss(reading, reading->mark.point, "is damaged or cut short");
    } else if (is_behind) {
        g_ptr_array_add(reading->contents->damage,
                        g_strdup_printf("%s is missing or damaged throughout", reading->path));
        log->has_new_loss = true;
    }
    log->is_whole = log->is_whole && !log->has_new_loss;
}

/* The mark is read before the size, so that it cannot be ahead of what a writer has appended. */
static bool map_log(Reading *reading, int fd, RouxError **err)
{
    RouxLogMark mark;
    RouxLog *log = reading->log;
    ssize_t n_read = pread(fd, &mark, sizeof mark, 0);
    if (n_read < 0 || fstat(fd, &log->status) != 0 ||
        !(reading->mapped = roux_file_map(fd, (size_t)log->status.st_size))) {
        roux_error_set(err, ROUX_ERROR_IO, "%s", g_strerror(errno));
        return false;
    }
    reading->bytes = g_bytes_get_data(reading->mapped, &log->size);
    RouxSeal seal;
    reading->has_mark = roux_seal_read(&mark, (size_t)n_read, ROUX_MARK_MAGIC, &seal);
    if (!reading->has_mark)
        return true;
    reading->mark = mark;
    return roux_seal_check_format(&seal, err) &&
           (is_row_count(mark.point.n_rows) ||
            roux_error_set(err, ROUX_ERROR_DATA, "its mark is malformed"));
}

RouxContents *roux_log_read(int fd, const char *path, RouxLog *log, RouxError **err)
{
    *log = (RouxLog){.is_whole = true};
    g_autoptr(RouxContents) contents = roux_contents_new();
    Reading reading = {.path = path, .log = log, .contents = contents};
    bool is_read = fd < 0 || (map_log(&reading, fd, err) && read_records(&reading, err));
    g_clear_pointer(&reading.mapped, g_bytes_unref);
    if (!is_read) {
        roux_error_wrap(err, "cannot read %s", path);
        return NULL;
    }
    report_lost_end(&reading);
    if (log->has_new_loss)
        roux_contents_advance(contents, (uint64_t)contents->n_lost_rows);
    return g_steal_pointer(&contents);
}
