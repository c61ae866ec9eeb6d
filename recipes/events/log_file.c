#include "recipes/events/log_file.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "eventstore/intake/inflow.h"

static int64_t nanoseconds(struct statx_timestamp time)
{
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* A file system soon gives a removed file's inode to another, but not its time of birth. */
static bool read_stamp(int fd, const char *path, RouxLogStamp *stamp)
{
    struct statx status;
    if (statx(fd, path, AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status) != 0)
        return false;
    *stamp = (RouxLogStamp){(int64_t)status.stx_ino,
                            status.stx_mask & STATX_BTIME ? nanoseconds(status.stx_btime) : 0,
                            (int64_t)status.stx_size, nanoseconds(status.stx_mtime)};
    return S_ISREG(status.stx_mode);
}

bool roux_stamp_same_file(RouxLogStamp a, RouxLogStamp b)
{
    return a.inode == b.inode && a.born_ns == b.born_ns;
}

bool roux_stamp_equal(RouxLogStamp a, RouxLogStamp b)
{
    return roux_stamp_same_file(a, b) && a.size == b.size && a.changed_ns == b.changed_ns;
}

RouxLogFile *roux_log_file_take(RouxFile *file)
{
    RouxLogFile *log = g_new(RouxLogFile, 1);
    *log = (RouxLogFile){file, .length = -1};
    if (!read_stamp(AT_FDCWD, file->path, &log->stamp))
        g_clear_pointer(&log, roux_log_file_free);
    return log;
}

void roux_log_file_free(RouxLogFile *log)
{
    if (!log)
        return;
    roux_file_free(log->file);
    if (log->head)
        g_string_free(log->head, true);
    g_free(log->origin);
    g_free(log);
}

const char *roux_log_file_name(const RouxLogFile *log)
{
    return log->file->shown;
}

int roux_log_file_open(const RouxLogFile *log, RouxError **err)
{
    int fd = roux_file_open(log->file, err);
    RouxLogStamp stamp;
    if (fd < 0 || (read_stamp(fd, "", &stamp) && roux_stamp_same_file(stamp, log->stamp)))
        return fd;
    close(fd);
    roux_error_set(err, ROUX_ERROR_IO, "\"%s\" was rotated during the build", log->file->shown);
    roux_error_hint(err, "Nothing is lost. Build again.");
    roux_error_transient(err, true);
    return -1;
}

GString *roux_read_unzipped(int fd, int64_t offset, size_t length)
{
    GString *text = g_string_new(NULL);
    g_autoptr(RouxInflow) inflow = roux_inflow_new(fd, "");
    roux_inflow_seek(inflow, offset);
    const char *bytes = NULL;
    for (size_t n = 0;
         text->len < length && roux_inflow_next(inflow, &bytes, &n, NULL) == ROUX_READ_BATCH;)
        g_string_append_len(text, bytes, (gssize)MIN(n, length - text->len));
    return text;
}

static GString *read_window(const RouxLogFile *log, int64_t end)
{
    int64_t start = MAX(end - ROUX_WINDOW_BYTES, 0);
    int fd = roux_log_file_open(log, NULL);
    if (fd < 0)
        return g_string_new(NULL);
    GString *window = roux_read_unzipped(fd, start, (size_t)(end - start));
    close(fd);
    return window;
}

static const GString *head_of(RouxLogFile *log)
{
    if (!log->head)
        log->head = read_window(log, ROUX_WINDOW_BYTES);
    return log->head;
}

static int64_t hash_head(RouxLogFile *log, int64_t end)
{
    const GString *head = head_of(log);
    return roux_window_hash(head->str, MIN(head->len, (size_t)end));
}

bool roux_log_file_starts_like(RouxLogFile *log, RouxLogFile *other)
{
    const GString *head = head_of(log);
    int64_t n_hashed = other->mark ? MIN(other->mark->position.n_bytes, ROUX_WINDOW_BYTES) : 0;
    if (!other->head && n_hashed > 0 && (size_t)n_hashed <= head->len)
        return hash_head(log, n_hashed) == other->mark->head_hash;
    const GString *other_head = head_of(other);
    return memcmp(head->str, other_head->str, MIN(head->len, other_head->len)) == 0;
}

void roux_log_file_mark(RouxLogFile *log, int64_t length, RouxMark *mark)
{
    g_autoptr(GString) tail = read_window(log, length);
    mark->position.n_bytes = length;
    mark->head_hash = hash_head(log, length);
    roux_mark_set_tail(mark, tail->str, tail->len);
}

bool roux_log_file_continues(RouxLogFile *log, const RouxMark *mark)
{
    RouxMark own = {0};
    if (hash_head(log, mark->position.n_bytes) != mark->head_hash)
        return false;
    roux_log_file_mark(log, mark->position.n_bytes, &own);
    return own.tail_hash == mark->tail_hash;
}

bool roux_log_file_is_start_of(RouxLogFile *part, RouxLogFile *whole)
{
    RouxMark end = {0};
    if (!roux_log_file_measure(part, NULL) ||
        hash_head(part, part->length) != hash_head(whole, part->length))
        return false;
    roux_log_file_mark(part, part->length, &end);
    return roux_log_file_continues(whole, &end);
}

/* Hands all of the content to `see`. */
static bool scan(const RouxLogFile *log, void (*see)(void *, const char *, size_t), void *data,
                 RouxError **err)
{
    int fd = roux_log_file_open(log, err);
    if (fd < 0)
        return false;
    g_autoptr(RouxInflow) inflow = roux_inflow_new(fd, log->file->shown);
    const char *bytes = NULL;
    size_t length = 0;
    RouxRead read = ROUX_READ_BATCH;
    while ((read = roux_inflow_next(inflow, &bytes, &length, err)) == ROUX_READ_BATCH)
        see(data, bytes, length);
    close(fd);
    return read == ROUX_READ_END;
}

static void count_bytes(void *total, G_GNUC_UNUSED const char *bytes, size_t length)
{
    *(int64_t *)total += (int64_t)length;
}

static bool check_compression(RouxLogFile *log, RouxError **err)
{
    static const struct {
        const char *name, *start;
    } kinds[] = {{"xz", "\3757zXZ"},
                 {"bzip2", "BZh"},
                 {"zstd", "(\265/\375"},
                 {"lz4", "\4\"M\30"},
                 {"zip", "PK\3\4"}};
    const char *name = roux_log_file_name(log);
    if (log->stamp.size == 0 && g_str_has_suffix(name, ".gz"))
        return roux_error_set(err, ROUX_ERROR_DATA, "the gzip data of \"%s\" is cut short", name);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (!g_str_has_prefix(head_of(log)->str, kinds[i].start))
            continue;
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is compressed with %s, and only gzip is read",
                       name, kinds[i].name);
        return roux_error_hint(err, "Unpack it, gzip it instead, or leave it out of \"file\".");
    }
    return true;
}

bool roux_log_file_measure(RouxLogFile *log, RouxError **err)
{
    if (log->length >= 0)
        return true;
    int fd = check_compression(log, err) ? roux_log_file_open(log, err) : -1;
    if (fd < 0)
        return false;
    int64_t length = roux_file_is_zipped(fd) ? 0 : log->stamp.size;
    close(fd);
    if (length == 0 && !scan(log, count_bytes, &length, err))
        return false;
    log->length = length;
    return true;
}

typedef struct {
    int64_t hash;
    GString *line; /* of one that is too long to be the one, only the start */
    RouxFeedPosition at, found;
    int n_found;
} Search;

static void search_lines(void *data, const char *bytes, size_t length)
{
    Search *search = data;
    GString *line = search->line;
    for (size_t i = 0; i < length; i++) {
        search->at.n_bytes++;
        if (bytes[i] != '\n') {
            if (line->len < ROUX_WINDOW_BYTES)
                g_string_append_c(line, bytes[i]);
            continue;
        }
        search->at.n_lines++;
        if (line->len > 1 && roux_window_hash(line->str, line->len) == search->hash) {
            search->found = search->at;
            search->n_found = MIN(search->n_found + 1, 2);
        }
        g_string_truncate(line, 0);
    }
}

bool roux_log_file_find_last_line(RouxLogFile *log, RouxMark *mark)
{
    g_autoptr(GString) line = g_string_new(NULL);
    Search search = {.hash = mark->last_line_hash, .line = line};
    if (!scan(log, search_lines, &search, NULL) || search.n_found != 1)
        return false;
    mark->position.n_lines = search.found.n_lines;
    roux_log_file_mark(log, search.found.n_bytes, mark);
    return true;
}
