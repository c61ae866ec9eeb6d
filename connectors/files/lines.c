#include "connectors/files/lines.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "base/bom.h"
#include "base/text.h"
#include "connectors/files/file_limits.h"

enum {
    CHUNK_BYTES = 64 << 10,
    MAX_GROWTH = 4, /* of a byte, when it is decoded */
};

struct RouxLines {
    const RouxFile *file;
    const RouxMonitor *monitor;
    int fd;        /* the stream's */
    gzFile stream; /* zlib passes a file that is not zipped straight through */
    const char *encoding;
    GIConv decoder;
    char *undecoded;
    size_t n_undecoded;
    bool at_end, at_bad_bytes;

    char *buffer;
    size_t capacity;
    int64_t buffer_offset; /* of its first byte, in the text */
    /* Indexes into the buffer. No LF lies between `at` and `line_feed`, nor CR before `carriage`:
     * knowing that spares searching the buffer again for a line end that the file does not use. */
    size_t kept, at, line_feed, carriage, end;
    long n_lines;
};

/* The lines of an excerpt have the numbers that they have in the whole. */
static void count_lines_left_out(RouxLines *lines)
{
    const RouxExcerpt *excerpt = lines->file->excerpt;
    if (excerpt && lines->n_lines == excerpt->n_head_lines)
        lines->n_lines += excerpt->n_lines_left_out;
}

RouxLines *roux_lines_open(const RouxFile *file, const char *encoding, const RouxMonitor *monitor,
                           RouxError **err)
{
    int fd = roux_file_open(file, err);
    if (fd < 0)
        return NULL;
    gzFile stream = gzdopen(fd, "rb");
    g_assert(stream);
    gzbuffer(stream, CHUNK_BYTES / 4); /* small enough that reads go around it */
    RouxLines *lines = g_new(RouxLines, 1);
    *lines = (RouxLines){.file = file,
                         .monitor = monitor,
                         .fd = fd,
                         .stream = stream,
                         .encoding = encoding,
                         .buffer = g_malloc(CHUNK_BYTES),
                         .capacity = CHUNK_BYTES};
    if (encoding) {
        lines->decoder = g_iconv_open("UTF-8", encoding);
        lines->undecoded = g_malloc(CHUNK_BYTES);
    }
    count_lines_left_out(lines);
    return lines;
}

void roux_lines_close(RouxLines *lines)
{
    if (!lines)
        return;
    if (lines->encoding)
        g_iconv_close(lines->decoder);
    gzclose(lines->stream);
    g_free(lines->undecoded);
    g_free(lines->buffer);
    g_free(lines);
}

static bool at_next_line(const RouxLines *lines, RouxError **err)
{
    return roux_error_at(err, lines->file->shown, lines->n_lines + 1);
}

static bool is_at_utf16_mark(const RouxLines *lines)
{
    return lines->buffer_offset == 0 && lines->end >= 2 &&
           (memcmp(lines->buffer, "\xff\xfe", 2) == 0 || memcmp(lines->buffer, "\xfe\xff", 2) == 0);
}

static bool fail_encoding(const RouxLines *lines, RouxError **err)
{
    if (is_at_utf16_mark(lines)) {
        roux_error_set(err, ROUX_ERROR_DATA,
                       "the file starts with the byte order mark of UTF-16, so it is not UTF-8");
        roux_error_hint(
            err, "Set encoding = \"utf-16\", or on the command line --option encoding=utf-16.");
        return at_next_line(lines, err);
    }
    roux_error_set(err, ROUX_ERROR_DATA, "the line has bytes that are not valid %s",
                   lines->encoding ? lines->encoding : "UTF-8");
    roux_error_hint(err, "Name the encoding that the file was saved in, such as encoding = "
                         "\"cp1252\", or on the command line --option encoding=cp1252.");
    return at_next_line(lines, err);
}

static bool fail_long_line(const RouxLines *lines, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_LIMIT, "the line is longer than the limit of %d MB",
                   ROUX_MAX_LINE_MB);
    return at_next_line(lines, err);
}

/* Drops what was forgotten, and leaves `room` bytes free. */
static bool make_room(RouxLines *lines, size_t room, RouxError **err)
{
    size_t dropped = lines->kept;
    if (dropped) {
        memmove(lines->buffer, lines->buffer + dropped, lines->end - dropped);
        lines->buffer_offset += (int64_t)dropped;
        lines->kept = 0;
        lines->at -= dropped;
        lines->line_feed -= dropped;
        lines->carriage -= dropped;
        lines->end -= dropped;
    }
    if (lines->end + room <= lines->capacity)
        return true;
    size_t capacity = 2 * (lines->end + room);
    char *buffer = g_try_realloc(lines->buffer, capacity);
    if (!buffer)
        return roux_error_set(err, ROUX_ERROR_LIMIT, "out of memory for a line");
    lines->buffer = buffer;
    lines->capacity = capacity;
    return true;
}

/* Types that one pass found would not hold for what another reads. */
static bool check_unchanged(const RouxLines *lines, RouxError **err)
{
    struct stat status;
    if (fstat(lines->fd, &status) == 0 &&
        strcmp(roux_file_stamp(&status).text, lines->file->stamp.text) == 0)
        return true;
    roux_error_set(err, ROUX_ERROR_DATA, "\"%s\" changed while it was being read",
                   lines->file->shown);
    return roux_error_hint(err, "Try again once it is complete, or read a copy.");
}

/* Adds to `*length` the bytes that it puts at `bytes + *length`. */
static bool read_bytes(RouxLines *lines, char *bytes, size_t *length, size_t room, RouxError **err)
{
    int n_read = gzread(lines->stream, bytes + *length, (unsigned)room);
    if (n_read > 0) {
        *length += (size_t)n_read;
        return true;
    }
    int status = Z_OK;
    gzerror(lines->stream, &status);
    lines->at_end = true;
    if (status == Z_ERRNO)
        return roux_error_errno(err, "cannot read \"%s\"", lines->file->shown);
    if (status != Z_OK) {
        return roux_error_set(err, ROUX_ERROR_DATA, "the gzip file \"%s\" is %s",
                              lines->file->shown, status == Z_BUF_ERROR ? "cut short" : "damaged");
    }
    return check_unchanged(lines, err);
}

static bool read_and_decode(RouxLines *lines, RouxError **err)
{
    if (!read_bytes(lines, lines->undecoded, &lines->n_undecoded, CHUNK_BYTES - lines->n_undecoded,
                    err))
        return false;
    char *in = lines->undecoded;
    char *out = lines->buffer + lines->end;
    size_t room = lines->capacity - lines->end;
    bool stopped = g_iconv(lines->decoder, &in, &lines->n_undecoded, &out, &room) == (gsize)-1;
    lines->at_bad_bytes = stopped && (errno == EILSEQ || lines->at_end);
    if (lines->at_end) /* a decoder may hold back a letter, in case an accent follows */
        g_iconv(lines->decoder, NULL, NULL, &out, &room);
    memmove(lines->undecoded, in, lines->n_undecoded);
    lines->end = (size_t)(out - lines->buffer);
    return true;
}

static bool fill(RouxLines *lines, RouxError **err)
{
    if (lines->end - lines->at > (size_t)ROUX_MAX_LINE_MB * ROUX_MB + 1)
        return fail_long_line(lines, err);
    if (!roux_monitor_check(lines->monitor, err) ||
        !make_room(lines, lines->encoding ? CHUNK_BYTES * MAX_GROWTH : CHUNK_BYTES, err))
        return false;
    return lines->encoding ? read_and_decode(lines, err)
                           : read_bytes(lines, lines->buffer, &lines->end, CHUNK_BYTES, err);
}

/* Moves `*found` on to the next `byte`, or to the buffer's end. */
static size_t seek_byte(const RouxLines *lines, char byte, size_t *found)
{
    size_t from = MAX(*found, lines->at);
    if (from < lines->end && lines->buffer[from] != byte) {
        const char *hit = memchr(lines->buffer + from, byte, lines->end - from);
        from = hit ? (size_t)(hit - lines->buffer) : lines->end;
    }
    *found = from;
    return from;
}

static bool is_ascii(const char *text, size_t length)
{
    uint64_t bits = 0;
    size_t at = 0;
    for (uint64_t word = 0; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        bits |= word;
    }
    for (; at < length; at++)
        bits |= (guchar)text[at];
    return (bits & UINT64_C(0x8080808080808080)) == 0;
}

/* Reads until the buffer holds the next line, and the byte after it if that could be CRLF's LF. */
static bool find_line_end(RouxLines *lines, size_t *line_end, RouxError **err)
{
    for (;;) {
        size_t line_feed = seek_byte(lines, '\n', &lines->line_feed);
        size_t carriage = seek_byte(lines, '\r', &lines->carriage);
        *line_end = MIN(line_feed, carriage);
        if (line_feed < lines->end || carriage + 1 < lines->end)
            return true;
        if (lines->at_bad_bytes)
            return carriage < lines->end || fail_encoding(lines, err);
        if (lines->at_end)
            return true;
        if (!fill(lines, err))
            return false;
    }
}

static bool check_not_archive(const RouxLines *lines, const RouxLine *first, RouxError **err)
{
    static const char zip[] = "PK\3\4";
    if (first->length < strlen(zip) || memcmp(first->text, zip, strlen(zip)) != 0)
        return true;
    roux_error_set(err, ROUX_ERROR_DATA, "the file is a zip archive or a workbook, not text");
    roux_error_hint(err, "Unzip it, or save the sheet as CSV.");
    return at_next_line(lines, err);
}

static bool check_line(const RouxLines *lines, RouxLine *line, RouxError **err)
{
    if (line->length > (size_t)ROUX_MAX_LINE_MB * ROUX_MB)
        return fail_long_line(lines, err);
    if (line->number == 1 && !check_not_archive(lines, line, err))
        return false;
    if (is_ascii(line->text, line->length))
        return true;
    if (!roux_is_utf8(line->text, line->length))
        return fail_encoding(lines, err);
    size_t n_skipped = line->number == 1 ? roux_bom_length(line->text, line->length) : 0;
    line->text += n_skipped;
    line->length -= n_skipped;
    line->full_length -= n_skipped;
    return true;
}

RouxNext roux_lines_next(RouxLines *lines, RouxLine *line, RouxError **err)
{
    size_t line_end = 0;
    if (!find_line_end(lines, &line_end, err))
        return ROUX_NEXT_FAILED;
    if (lines->at == lines->end)
        return ROUX_NEXT_END;
    bool is_crlf = lines->line_feed == line_end + 1;
    size_t next = MIN(line_end + (is_crlf ? 2 : 1), lines->end);
    *line = (RouxLine){.text = lines->buffer + lines->at,
                       .length = line_end - lines->at,
                       .full_length = next - lines->at,
                       .number = lines->n_lines + 1};
    if (!check_line(lines, line, err))
        return ROUX_NEXT_FAILED;
    lines->at = next;
    lines->n_lines++;
    count_lines_left_out(lines);
    return ROUX_NEXT_FOUND;
}

void roux_lines_forget(RouxLines *lines)
{
    lines->kept = lines->at;
}

RouxLineStart roux_lines_tell(const RouxLines *lines)
{
    return (RouxLineStart){lines->buffer_offset + (int64_t)lines->at, lines->n_lines};
}

void roux_lines_seek(RouxLines *lines, RouxLineStart start)
{
    g_assert(start.offset >= lines->buffer_offset + (int64_t)lines->kept);
    lines->at = lines->line_feed = lines->carriage = (size_t)(start.offset - lines->buffer_offset);
    lines->n_lines = start.n_lines_before;
}

RouxLine roux_lines_since(const RouxLines *lines, RouxLineStart start)
{
    size_t from = (size_t)(start.offset - lines->buffer_offset);
    RouxLine line = {.text = lines->buffer + from,
                     .length = lines->at - from,
                     .full_length = lines->at - from,
                     .number = start.n_lines_before + 1};
    line.length -= line.length > 0 && line.text[line.length - 1] == '\n';
    line.length -= line.length > 0 && line.text[line.length - 1] == '\r';
    return line;
}
