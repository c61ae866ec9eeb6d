#include "recipes/events/copies.h"

static int64_t n_taken(const RouxLogFile *log)
{
    return log->mark ? log->mark->position.n_bytes : 0;
}

static bool is_named_after(const RouxLogFile *log, const RouxLogFile *other)
{
    const char *name = roux_log_file_name(log), *other_name = roux_log_file_name(other);
    return g_str_has_prefix(name, other_name) || roux_kinship(name, other_name);
}

/* Whether it is no chance if the two have their first `n_bytes` in common. */
static bool would_be_copy(const RouxLogFile *log, const RouxLogFile *other, int64_t n_bytes)
{
    if (log == other || n_bytes == 0)
        return false;
    if (n_bytes >= ROUX_WINDOW_BYTES || roux_stamp_same_file(log->stamp, other->stamp))
        return true;
    return log->mark ? log->mark->is_copy
                     : log->stamp.born_ns >= other->stamp.born_ns && is_named_after(log, other);
}

RouxLogFile *roux_copies_original(const RouxLogListing *listing, RouxLogFile *log)
{
    for (guint i = 0; i < listing->logs->len; i++) {
        RouxLogFile *other = listing->logs->pdata[i];
        if ((other->origin || n_taken(other) >= log->length) &&
            would_be_copy(log, other, log->length) && roux_log_file_starts_like(log, other) &&
            roux_log_file_is_start_of(log, other) && roux_log_file_measure(other, NULL) &&
            (other->length > log->length ||
             (is_named_after(log, other) && !is_named_after(other, log))))
            return other;
    }
    return NULL;
}

RouxLogFile *roux_copies_forerunner(const RouxLogListing *listing, RouxLogFile *log)
{
    RouxLogFile *best = NULL;
    for (guint i = 0; i < listing->logs->len; i++) {
        RouxLogFile *other = listing->logs->pdata[i];
        if (n_taken(other) > n_taken(best ? best : log) && n_taken(other) <= log->length &&
            would_be_copy(log, other, n_taken(other)) && roux_log_file_starts_like(log, other) &&
            roux_log_file_continues(log, other->mark))
            best = other;
    }
    return best;
}

RouxLogFile *roux_copies_lookalike(const RouxLogListing *listing, RouxLogFile *log)
{
    for (guint i = 0; i < listing->logs->len; i++) {
        RouxLogFile *other = listing->logs->pdata[i];
        int64_t n_compared = MIN(MIN(log->length, n_taken(other)), ROUX_WINDOW_BYTES);
        /* Neither a header counts, nor a banner that a log has after each rotation. */
        if (other != log && other->mark && n_compared > other->mark->position.n_head_bytes &&
            roux_log_file_starts_like(log, other) &&
            !roux_kinship(roux_log_file_name(other), roux_log_file_name(log)))
            return other;
    }
    return NULL;
}
