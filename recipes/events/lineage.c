#include "recipes/events/lineage.h"

static bool is_short(int64_t n_bytes)
{
    return n_bytes < ROUX_WINDOW_BYTES;
}

static bool may_be_rotated_from(const RouxLogFile *log, const RouxMark *mark)
{
    const char *name = roux_log_file_name(log);
    return log->stamp.changed_ns >= mark->stamp.changed_ns &&
           (roux_kinship(name, mark->origin) ||
            (g_str_has_suffix(name, ".gz") && roux_are_siblings(name, mark->origin)));
}

static bool has_same_base_name(const char *a, const char *b)
{
    g_autofree char *base_a = g_path_get_basename(a), *base_b = g_path_get_basename(b);
    return g_str_equal(base_a, base_b);
}

/* How likely a file is to be the mark's, if it has the content. 0: it is not. */
static int likeness(const RouxLogFile *log, const RouxMark *mark)
{
    const char *name = roux_log_file_name(log);
    bool is_same_file = roux_stamp_same_file(log->stamp, mark->stamp);
    bool has_same_name = g_str_equal(name, mark->name);
    if (!is_short(mark->position.n_bytes))
        return has_same_name ? 4 : is_same_file ? 3 : may_be_rotated_from(log, mark) ? 2 : 1;
    if (is_same_file || mark->is_gone)
        return is_same_file ? 4 : 0;
    if (may_be_rotated_from(log, mark) && !has_same_name)
        return 3;
    return has_same_name ? 2 : has_same_base_name(name, mark->name);
}

/* Of two that are as likely, the later may be a successor that starts alike. */
static bool is_likelier(const RouxLogFile *log, const RouxLogFile *best, const RouxMark *mark)
{
    int lead = likeness(log, mark) - (best ? likeness(best, mark) : 0);
    return lead > 0 || (lead == 0 && best && log->stamp.changed_ns < best->stamp.changed_ns);
}

static RouxLogFile *find_likeliest(const RouxLogListing *listing, const RouxMark *mark,
                                   const RouxLogFile *passed_over)
{
    RouxLogFile *best = NULL;
    for (guint i = 0; i < listing->logs->len; i++) {
        RouxLogFile *log = listing->logs->pdata[i];
        if (!log->mark && log != passed_over && is_likelier(log, best, mark) &&
            roux_log_file_continues(log, mark) && roux_log_file_measure(log, NULL))
            best = log;
    }
    return best;
}

/* A short file may have been copied and truncated, and have started again as it did before. Then
 * it does not go on as its copy does. */
static RouxLogFile *find_heir(const RouxLogListing *listing, const RouxMark *mark)
{
    RouxLogFile *best = find_likeliest(listing, mark, NULL);
    if (!best || !is_short(mark->position.n_bytes) ||
        !g_str_equal(roux_log_file_name(best), mark->name))
        return best;
    RouxLogFile *copy = find_likeliest(listing, mark, best);
    return copy && may_be_rotated_from(copy, mark) && !roux_log_file_is_start_of(copy, best) ? copy
                                                                                             : best;
}

static void adopt(const RouxLogListing *listing, RouxLogFile *log, RouxMark *mark)
{
    log->mark = mark;
    mark->is_gone = false;
    if (!log->origin && roux_logs_cover(listing->input, mark->origin))
        log->origin = g_strdup(mark->origin);
}

/* A file that was only renamed need not be opened. */
static bool adopt_renamed(const RouxLogListing *listing, RouxMark *mark)
{
    for (guint i = 0; i < listing->logs->len; i++) {
        RouxLogFile *log = listing->logs->pdata[i];
        if (!log->mark && roux_stamp_equal(log->stamp, mark->stamp)) {
            adopt(listing, log, mark);
            return true;
        }
    }
    return false;
}

/* Moves to `lost` the marks, if they are of the kind that is asked for, that have no file. */
static void adopt_heirs(const RouxLogListing *listing, const GPtrArray *open, bool are_certain,
                        GPtrArray *lost)
{
    for (guint i = 0; i < open->len; i++) {
        RouxMark *mark = open->pdata[i];
        if (are_certain == (mark->is_copy || mark->is_gone))
            continue;
        RouxLogFile *heir = mark->position.n_bytes ? find_heir(listing, mark) : NULL;
        if (heir)
            adopt(listing, heir, mark);
        else if (!mark->is_gone)
            g_ptr_array_add(lost, mark);
    }
}

/* If a log was rotated more than once, there are files between the mark's and the newest. */
static void want_files_since(const RouxLogListing *listing, const RouxMark *mark)
{
    if (mark->is_gone || !roux_logs_cover(listing->input, mark->origin))
        return;
    /* The mark's own file is among them if nothing of it was taken to know it by. */
    int64_t since_ns = mark->stamp.changed_ns - (mark->is_waiting && !mark->position.n_bytes);
    for (guint i = 0; i < listing->logs->len; i++) {
        RouxLogFile *log = listing->logs->pdata[i];
        if (!log->origin && !log->mark && log->stamp.changed_ns > since_ns &&
            roux_kinship(roux_log_file_name(log), mark->origin) == ROUX_ROTATED) {
            log->origin = g_strdup(mark->origin);
            log->since_ns = since_ns;
        }
    }
}

static bool may_be_half_zipped(const RouxLogListing *listing, const RouxMark *mark)
{
    for (guint i = 0; i < listing->logs->len; i++) {
        RouxLogFile *log = listing->logs->pdata[i];
        if (!log->mark && may_be_rotated_from(log, mark) && !roux_log_file_measure(log, NULL)) {
            log->origin = log->origin ? log->origin : g_strdup(mark->origin);
            log->since_ns = mark->stamp.changed_ns;
            return true;
        }
    }
    return false;
}

static bool is_continued_anywhere(const RouxLogListing *listing, const RouxMark *mark)
{
    for (guint i = 0; i < listing->logs->len; i++)
        if (may_be_rotated_from(listing->logs->pdata[i], mark) &&
            roux_log_file_continues(listing->logs->pdata[i], mark))
            return true;
    return false;
}

/* Another content under the mark's name is an edit of the file, or its successor. */
static void settle_lost(const RouxLogListing *listing, RouxMark *mark, RouxMonitor *monitor)
{
    RouxLogFile *log = g_hash_table_lookup(listing->by_name, mark->name);
    bool has_lines = !mark->is_copy && mark->position.n_bytes > 0;
    mark->is_gone = !(has_lines && roux_logs_cover(listing->input, mark->origin) &&
                      may_be_half_zipped(listing, mark));
    mark->is_waiting |= !mark->is_gone;
    if (!has_lines || !mark->is_gone)
        return;
    if (!log || log->mark || !log->origin) {
        if (mark->is_waiting && !is_continued_anywhere(listing, mark))
            roux_monitor_notice(
                monitor, "%s is gone, and what waited after its line %" G_GINT64_FORMAT " is lost",
                mark->name, mark->position.n_lines);
        return;
    }
    mark->stamp = (RouxLogStamp){.changed_ns = mark->stamp.changed_ns};
    if (is_continued_anywhere(listing, mark))
        return;
    if (roux_log_file_find_last_line(log, mark)) {
        adopt(listing, log, mark);
        roux_monitor_notice(monitor,
                            "%s has been edited; it is read on after line %" G_GINT64_FORMAT
                            ", the last that was taken",
                            mark->name, mark->position.n_lines);
        return;
    }
    roux_monitor_notice(monitor,
                        "%s has been replaced or truncated, and is read from its start; its "
                        "earlier content is not beside it, so any lines that were added to that "
                        "since it was last read are lost",
                        mark->name);
}

void roux_lineage_trace(RouxLogListing *listing, RouxMonitor *monitor)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GPtrArray) lost = g_ptr_array_new();
    for (guint i = 0; i < listing->marks->len; i++) {
        RouxMark *mark = listing->marks->pdata[i];
        const RouxLogFile *log = g_hash_table_lookup(listing->by_name, mark->name);
        if (!(log && log->mark == mark))
            g_ptr_array_add(open, mark);
    }
    for (guint i = 0; i < open->len; i++)
        want_files_since(listing, open->pdata[i]);
    for (guint i = open->len; i-- > 0;)
        if (adopt_renamed(listing, open->pdata[i]))
            g_ptr_array_remove_index(open, i);
    adopt_heirs(listing, open, true, lost);
    adopt_heirs(listing, open, false, lost);
    for (guint i = 0; i < lost->len; i++)
        settle_lost(listing, lost->pdata[i], monitor);
}

static bool holds_what_was_taken(RouxLogFile *log, const RouxMark *mark)
{
    return log->mark == mark ||
           (log->stamp.size == mark->stamp.size && roux_log_file_measure(log, NULL) &&
            log->length == mark->position.n_bytes && roux_log_file_continues(log, mark));
}

bool roux_lineage_is_only_copied(const RouxLogListing *listing)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < listing->marks->len; i++) {
        const RouxMark *mark = listing->marks->pdata[i];
        if (mark->is_gone)
            continue;
        RouxLogFile *log = g_hash_table_lookup(listing->by_name, mark->name);
        if (!log || mark->is_waiting || !holds_what_was_taken(log, mark))
            return false;
        g_hash_table_add(known, log);
    }
    return g_hash_table_size(known) == listing->logs->len;
}
