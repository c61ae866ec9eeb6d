#include "recipes/events/follow.h"

#include <string.h>
#include <unistd.h>

#include "eventstore/intake/inflow.h"
#include "recipes/events/copies.h"
#include "recipes/events/ending.h"
#include "recipes/events/lineage.h"

enum { MAX_GONE_MARKS = 1000 };

typedef struct {
    RouxLogListing listing;
    const RouxOptions *options;
    RouxIntake *intake;
    RouxMonitor *monitor;
} Follower;

/* One file's turn. Its mark is made from the bytes that were read, whatever happens to the file
 * meanwhile. */
typedef struct {
    RouxEventFeed *feed;
    int64_t offset; /* of the end of what was read */
    GString *head;
    GString *tail; /* at least a window, and whatever waits after it */
} Reading;

static void reading_clear(Reading *self)
{
    roux_feed_free(self->feed);
    g_string_free(self->head, true);
    g_string_free(self->tail, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reading, reading_clear)

static void remember(Reading *self, const char *bytes, size_t length)
{
    size_t n_needed = ROUX_WINDOW_BYTES + roux_feed_waiting(self->feed);
    size_t n_new = MIN(length, n_needed), n_old = MIN(self->tail->len, n_needed - n_new);
    g_string_erase(self->tail, 0, (gssize)(self->tail->len - n_old));
    g_string_append_len(self->tail, bytes + length - n_new, (gssize)n_new);
    g_string_append_len(self->head, bytes,
                        (gssize)MIN(length, ROUX_WINDOW_BYTES - self->head->len));
    self->offset += (int64_t)length;
}

static bool check_unchanged(const Reading *reading, const RouxMark *mark, const char *name,
                            RouxError **err)
{
    if (mark->position.n_bytes == 0 ||
        roux_window_hash(reading->tail->str, reading->tail->len) == mark->tail_hash)
        return true;
    roux_error_set(err, ROUX_ERROR_IO, "\"%s\" was truncated during the build", name);
    roux_error_hint(err, "Nothing is lost. Build again.");
    return roux_error_transient(err, true);
}

/* A plain file is read only as far as it went when it was listed, or a busy one would never end. */
static bool read_rest(Follower *self, const RouxLogFile *log, int fd, Reading *reading,
                      RouxError **err)
{
    g_autoptr(RouxInflow) inflow = roux_inflow_new(fd, roux_log_file_name(log));
    roux_inflow_seek(inflow, reading->offset);
    while (reading->offset < log->length) {
        const char *bytes = NULL;
        size_t length = 0;
        RouxRead read = roux_inflow_next(inflow, &bytes, &length, err);
        if (read != ROUX_READ_BATCH)
            return read == ROUX_READ_END;
        length = MIN(length, (size_t)(log->length - reading->offset));
        if (!roux_monitor_check(self->monitor, err) ||
            !roux_feed_push(reading->feed, bytes, length, err))
            return false;
        remember(reading, bytes, length);
    }
    return true;
}

static void advance(RouxMark *mark, const Reading *reading)
{
    RouxFeedPosition at = mark->position = roux_feed_position(reading->feed);
    size_t n_waiting = MIN((size_t)(reading->offset - at.n_bytes), reading->tail->len);
    mark->head_hash =
        roux_window_hash(reading->head->str, MIN(reading->head->len, (size_t)at.n_bytes));
    roux_mark_set_tail(mark, reading->tail->str, reading->tail->len - n_waiting);
}

static RouxEnding ending_of(const Reading *reading)
{
    size_t length = MIN(roux_feed_waiting(reading->feed), reading->tail->len);
    return (RouxEnding){reading->tail->str + reading->tail->len - length, length};
}

static bool end_feed(Follower *self, const RouxLogFile *log, int fd, Reading *reading,
                     RouxError **err)
{
    RouxEnding ending = ending_of(reading);
    bool has_ending = !roux_ending_is_blank(ending);
    bool is_complete =
        roux_file_is_zipped(fd) || (has_ending && roux_log_is_finished(&self->listing, log));
    if (!is_complete && has_ending && roux_log_is_quiet(log)) {
        if (!roux_feed_flush(reading->feed, err))
            return false;
        is_complete =
            roux_ending_is_whole(ending, fd, roux_feed_position(reading->feed), self->options);
    }
    return roux_feed_end(reading->feed, is_complete, err);
}

/* The position stays before a CSV file's header until there is a row. */
static int64_t line_of_ending(const Reading *reading, RouxEnding ending)
{
    RouxFeedPosition at = roux_feed_position(reading->feed);
    int64_t line = at.n_lines + 1;
    for (const char *byte = reading->tail->str; !at.n_bytes && byte < ending.bytes; byte++)
        line += *byte == '\n';
    return line;
}

/* A row of CSV that was taken without its line end may turn out to have been cut. */
static void report_cut_row(Follower *self, const RouxLogFile *log, int fd)
{
    RouxFeedPosition at = log->mark->position;
    if (!at.layout.delimiter)
        return;
    g_autoptr(GString) seam = roux_read_unzipped(fd, at.n_bytes - 1, 2);
    if (!strpbrk(seam->str, "\r\n"))
        roux_monitor_notice(self->monitor,
                            "%s, line %" G_GINT64_FORMAT ": it has grown since it was taken "
                            "without a line end, so its last value may be cut short",
                            roux_log_file_name(log), at.n_lines + 1);
}

static bool read_on(Follower *self, const RouxLogFile *log, int fd, RouxError **err)
{
    const char *name = roux_log_file_name(log);
    RouxFeedPosition start = log->mark->position;
    size_t window = (size_t)MIN(start.n_bytes, ROUX_WINDOW_BYTES);
    RouxFeedSource source = {name, log->file->label, self->options, start};
    g_auto(Reading) reading = {roux_feed_new(self->intake, source, self->monitor, err),
                               start.n_bytes, roux_read_unzipped(fd, 0, window),
                               roux_read_unzipped(fd, start.n_bytes - (int64_t)window, window)};
    g_autoptr(GString) header = roux_read_unzipped(fd, 0, (size_t)start.n_head_bytes);
    report_cut_row(self, log, fd);
    if (!reading.feed || !check_unchanged(&reading, log->mark, name, err) ||
        !roux_feed_push(reading.feed, header->str, header->len, err) ||
        !read_rest(self, log, fd, &reading, err) || !end_feed(self, log, fd, &reading, err))
        return false;
    advance(log->mark, &reading);
    RouxEnding ending = ending_of(&reading);
    log->mark->is_waiting = !roux_ending_is_blank(ending);
    if (log->mark->is_waiting)
        roux_ending_report(ending, name, line_of_ending(&reading, ending), self->monitor);
    return true;
}

static RouxMark *add_mark(Follower *self)
{
    RouxMark *mark = g_new0(RouxMark, 1);
    g_ptr_array_add(self->listing.marks, mark);
    return mark;
}

/* A mark that fits no file makes each build look again for the files since its time. */
static void put_off(Follower *self, RouxLogFile *log, const RouxError *reason)
{
    roux_monitor_notice(self->monitor, "%s, so it waits", reason->message);
    if (log->mark)
        log->mark->is_waiting = true;
    else if (log->since_ns)
        *add_mark(self) = (RouxMark){g_strdup(roux_log_file_name(log)), g_strdup(log->origin),
                                     .stamp.changed_ns = log->since_ns};
}

/* Moves the file's mark past what has been taken from the other, which starts as it does. */
static void skip_shared(Follower *self, RouxLogFile *log, const RouxLogFile *other)
{
    RouxFeedPosition at = other->mark ? other->mark->position : (RouxFeedPosition){0};
    if (!log->mark) {
        bool is_longer = log->length > MAX(other->length, at.n_bytes);
        roux_monitor_notice(
            self->monitor, "%s %s a copy of %s, so their common lines are taken only once",
            roux_log_file_name(log), is_longer ? "starts as" : "is", roux_log_file_name(other));
        log->mark = add_mark(self);
    }
    int64_t n_shared = MIN(at.n_bytes, log->length);
    if (n_shared > MAX(log->mark->position.n_bytes, at.n_head_bytes)) {
        log->mark->position = at;
        roux_log_file_mark(log, n_shared, log->mark);
    }
}

static void start_anew(Follower *self, RouxLogFile *log)
{
    const RouxLogFile *lookalike = roux_copies_lookalike(&self->listing, log);
    if (lookalike)
        roux_monitor_notice(self->monitor,
                            "%s starts with the same lines as %s, and is taken in full; if it is "
                            "a copy, those are now in the table twice",
                            roux_log_file_name(log), roux_log_file_name(lookalike));
    log->mark = add_mark(self);
}

static bool take_own_lines(Follower *self, RouxLogFile *log, RouxError **err)
{
    const RouxLogFile *forerunner = roux_copies_forerunner(&self->listing, log);
    if (forerunner)
        skip_shared(self, log, forerunner);
    else if (!log->mark)
        start_anew(self, log);
    log->mark->is_waiting = false;
    if (log->length <= log->mark->position.n_bytes) {
        log->mark->is_copy |= forerunner != NULL;
        return true;
    }
    log->mark->is_copy = false;
    int fd = roux_log_file_open(log, err);
    bool was_read = fd >= 0 && read_on(self, log, fd, err);
    if (fd >= 0)
        close(fd);
    return was_read;
}

static bool needs_turn(const RouxLogFile *log)
{
    const RouxMark *mark = log->mark;
    return log->origin && !log->has_had_turn &&
           (!mark || mark->is_waiting || !roux_stamp_equal(log->stamp, mark->stamp));
}

static bool take_lines(Follower *self, RouxLogFile *log, RouxError **err)
{
    if (!needs_turn(log))
        return true;
    log->has_had_turn = true;
    g_autoptr(RouxError) error = NULL;
    if (!roux_log_file_measure(log, &error)) {
        if (error->code != ROUX_ERROR_DATA)
            return roux_error_take(err, g_steal_pointer(&error));
        put_off(self, log, error);
        return true;
    }
    RouxLogFile *original = roux_copies_original(&self->listing, log);
    if (!original)
        return take_own_lines(self, log, err);
    if (!take_lines(self, original, err))
        return false;
    skip_shared(self, log, original);
    /* What waits in the original is this file's to finish, should that be truncated. */
    log->mark->is_copy = true;
    log->mark->is_waiting =
        original->mark && original->mark->is_waiting && log->mark->position.n_bytes < log->length;
    return true;
}

static void restamp(const RouxLogFile *log)
{
    RouxMark *mark = log->mark;
    g_free(mark->name);
    mark->name = g_strdup(roux_log_file_name(log));
    if (!log->origin)
        return;
    g_free(mark->origin);
    mark->origin = g_strdup(log->origin);
    mark->stamp = log->stamp;
}

static int oldest_first(const void *a, const void *b)
{
    const RouxLogFile *first = *(RouxLogFile *const *)a, *second = *(RouxLogFile *const *)b;
    int64_t difference = first->stamp.changed_ns - second->stamp.changed_ns;
    return (difference > 0) - (difference < 0);
}

/* A file system's clock moves in ticks. What is written after this build must be newer than its
 * marks. */
static void outwait_tick(const GPtrArray *logs)
{
    enum { TICK_US = 12000 };
    const RouxLogFile *newest = logs->len ? logs->pdata[logs->len - 1] : NULL;
    int64_t age_us = newest ? g_get_real_time() - newest->stamp.changed_ns / 1000 : TICK_US;
    if (age_us < TICK_US)
        g_usleep((gulong)(TICK_US - MAX(age_us, 0)));
}

static json_t *list_marks(const GPtrArray *marks)
{
    json_t *list = json_array();
    size_t n_gone = 0;
    for (guint i = 0; i < marks->len; i++)
        n_gone += ((RouxMark *)marks->pdata[i])->is_gone;
    for (guint i = 0; i < marks->len; i++) {
        const RouxMark *mark = marks->pdata[i];
        if (!mark->is_gone || (n_gone-- <= MAX_GONE_MARKS && mark->position.n_bytes > 0))
            json_array_append_new(list, roux_mark_to_json(mark));
    }
    return list;
}

bool roux_logs_find_news(RouxLogs logs, const json_t *memo, RouxLogNews *news, RouxError **err)
{
    g_auto(RouxLogListing) listing = {.input = logs};
    bool is_listed = roux_log_listing_fill(&listing, json_object_get(memo, "files"), err);
    if (!listing.has_changed)
        *news = listing.is_waiting ? ROUX_LOGS_WAITING : ROUX_LOGS_TAKEN;
    else
        *news = roux_lineage_is_only_copied(&listing) ? ROUX_LOGS_COPIED : ROUX_LOGS_CHANGED;
    return is_listed;
}

static bool take_all(Follower *self, json_t *memo, RouxError **err)
{
    RouxLogListing *listing = &self->listing;
    if (!roux_log_listing_fill(listing, json_object_get(memo, "files"), err))
        return false;
    roux_lineage_trace(listing, self->monitor);
    g_ptr_array_sort(listing->logs, oldest_first);
    for (guint i = 0; i < listing->logs->len; i++) {
        RouxLogFile *log = listing->logs->pdata[i];
        if (!take_lines(self, log, err))
            return false;
        if (log->mark)
            restamp(log);
    }
    outwait_tick(listing->logs);
    return json_object_set_new(memo, "files", list_marks(listing->marks)) == 0;
}

bool roux_take_from_logs(RouxLogs logs, json_t *memo, RouxIntake *intake, RouxMonitor *monitor,
                         RouxError **err)
{
    Follower self = {{.input = logs}, logs.options, intake, monitor};
    bool taken = take_all(&self, memo, err);
    roux_log_listing_clear(&self.listing);
    return taken;
}
