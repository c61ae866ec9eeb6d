#include "recipes/events/ending.h"

#include <string.h>

#include "base/text.h"
#include "connectors/events/row_ends.h"

bool roux_ending_is_blank(RouxEnding ending)
{
    for (size_t i = 0; i < ending.length; i++)
        if (!g_ascii_isspace(ending.bytes[i]))
            return false;
    return true;
}

/* By the real clock, as a file's time is, and not by the build's. */
static int64_t age_us(const RouxLogFile *log)
{
    return g_get_real_time() - log->stamp.changed_ns / 1000;
}

bool roux_log_is_quiet(const RouxLogFile *log)
{
    return age_us(log) >= G_TIME_SPAN_MINUTE;
}

static bool is_rotated_from(const RouxLogFile *log, const char *name)
{
    return roux_kinship(roux_log_file_name(log), name) == ROUX_ROTATED ||
           (g_str_equal(log->origin, name) && !g_str_equal(roux_log_file_name(log), name));
}

/* A program goes on writing to a renamed log until it has opened the new one. */
bool roux_log_is_finished(const RouxLogListing *listing, const RouxLogFile *log)
{
    bool is_quiet = roux_log_is_quiet(log);
    if (age_us(log) >= G_TIME_SPAN_DAY || (is_quiet && is_rotated_from(log, log->origin)))
        return true;
    for (guint i = 0; i < listing->logs->len; i++) {
        const RouxLogFile *next = listing->logs->pdata[i];
        bool is_in_use = next->stamp.size > 0 && next->stamp.changed_ns >= log->stamp.changed_ns;
        if ((is_quiet || is_in_use) && is_rotated_from(log, roux_log_file_name(next)))
            return true;
    }
    return false;
}

/* Those of its header, or else of its first row. */
static size_t count_columns(int fd, RouxFeedPosition at, RouxRowMarks marks)
{
    enum { FIRST_ROW_BYTES = 64 << 10 };
    g_autoptr(GString) head = roux_read_unzipped(fd, 0, (size_t)at.n_head_bytes + FIRST_ROW_BYTES);
    size_t start = 0;
    for (long n_left = at.layout.n_title_lines; n_left > 0 && start < head->len; start++)
        n_left -= head->str[start] == '\n';
    return roux_count_fields(head->str + start, head->len - start, marks);
}

bool roux_ending_is_whole(RouxEnding ending, int fd, RouxFeedPosition at,
                          const RouxOptions *options)
{
    /* The delimiter of a CSV file is only known once a row has been taken. */
    if (!at.layout.delimiter && (at.n_bytes > 0 || ending.bytes[0] == '{')) {
        g_autoptr(json_t) object = json_loadb(ending.bytes, ending.length, 0, NULL);
        return json_is_object(object);
    }
    RouxRowMarks marks = {*roux_options_text(options, "quote", "\""), at.layout.delimiter};
    size_t n_fields = roux_count_fields(ending.bytes, ending.length, marks);
    return n_fields > 0 && n_fields >= count_columns(fd, at, marks);
}

void roux_ending_report(RouxEnding ending, const char *name, int64_t line, RouxMonitor *monitor)
{
    int64_t n_later = 0;
    for (size_t i = 0; i + 1 < ending.length; i++)
        n_later += ending.bytes[i] == '\n';
    if (!memchr(ending.bytes, '\n', ending.length)) {
        roux_monitor_notice(monitor, "%s: its last line waits for its line end", name);
        return;
    }
    g_autofree char *count = roux_count_of(n_later + 1, "line waits", "lines wait");
    roux_monitor_notice(monitor,
                        "%s, line %" G_GINT64_FORMAT ": a quote is not closed, so %s until it is, "
                        "or until the file is rotated",
                        name, line, count);
}
