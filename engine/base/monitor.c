#include "base/monitor.h"

static bool is_interrupted(const RouxMonitor *monitor)
{
    return monitor->interrupted && *monitor->interrupted;
}

static bool is_overdue(const RouxMonitor *monitor)
{
    int64_t deadline_us = monitor->deadline_us;
    return deadline_us && g_get_monotonic_time() >= deadline_us;
}

bool roux_monitor_check(const RouxMonitor *monitor, RouxError **err)
{
    if (!monitor)
        return true;
    if (monitor->parent && !roux_monitor_check(monitor->parent, err))
        return false;
    if (is_interrupted(monitor))
        return roux_error_set(err, ROUX_ERROR_CANCELLED, "cancelled");
    if (!is_overdue(monitor))
        return true;
    roux_error_set(err, ROUX_ERROR_TIMEOUT, "stopped at its timeout of %g s",
                   monitor->timeout_seconds);
    return roux_error_hint(err, "Raise the recipe's \"timeout\" if it needs longer.");
}

bool roux_monitor_must_stop(const RouxMonitor *monitor)
{
    for (; monitor; monitor = monitor->parent)
        if (is_interrupted(monitor) || is_overdue(monitor))
            return true;
    return false;
}

void roux_monitor_follow(RouxMonitor *monitor, const RouxMonitor *parent)
{
    monitor->parent = parent;
    monitor->deadline_us = 0;
    monitor->say = parent ? parent->say : NULL;
    monitor->data = parent ? parent->data : NULL;
}

void roux_monitor_notice(RouxMonitor *monitor, const char *format, ...)
{
    if (!monitor || !monitor->say)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    monitor->say(monitor->data, ROUX_SAY_NOTICE, text);
}

void roux_monitor_report_query(RouxMonitor *monitor, const RouxQueryProgress *progress)
{
    if (!monitor)
        return;
    if (progress) {
        monitor->query_queued = progress->queued;
        monitor->query_percent = progress->percent;
        monitor->query_rows_read = progress->rows_read;
    }
    monitor->has_query = progress != NULL;
}

bool roux_monitor_query(const RouxMonitor *monitor, RouxQueryProgress *progress)
{
    bool has_query = monitor->has_query;
    *progress = (RouxQueryProgress){monitor->query_queued, monitor->query_percent,
                                    monitor->query_rows_read};
    return has_query;
}

char *roux_coverage_text(double coverage)
{
    int tenths = coverage < 1 ? MIN((int)(coverage * 1000 + 1e-9), 999) : 1000;
    return tenths % 10 ? g_strdup_printf("%d.%d%%", tenths / 10, tenths % 10)
                       : g_strdup_printf("%d%%", tenths / 10);
}

void roux_monitor_report_scan(RouxMonitor *monitor, const RouxScanReport *report)
{
    if (!monitor)
        return;
    monitor->n_scans += report->n_queries;
    monitor->rows_scanned += report->rows_scanned;
    monitor->rows_matched += report->rows_matched;
    monitor->blocks_skipped += report->blocks_skipped;
    monitor->scan_us += report->elapsed_us;
    double missed = 1 - report->coverage, most = monitor->share_missed;
    monitor->last_share_missed = missed;
    monitor->last_is_sampled = report->is_sampled;
    while (missed > most && !atomic_compare_exchange_weak(&monitor->share_missed, &most, missed))
        continue;
    if (missed > 0 && !monitor->needs_whole_answers) {
        g_autofree char *share = roux_coverage_text(report->coverage);
        roux_monitor_notice(monitor, "this answer is partial: its coverage is %s", share);
    }
}

bool roux_monitor_check_coverage(const RouxMonitor *monitor, double coverage, RouxError **err)
{
    if (coverage >= 1 || !monitor || !monitor->needs_whole_answers)
        return true;
    g_autofree char *share = roux_coverage_text(coverage);
    roux_error_set(err, ROUX_ERROR_DATA, "the answer would be partial: its coverage is %s", share);
    return roux_error_hint(err, "Start any leaf that is left out. Restore what is damaged from a "
                                "backup, or give it up with \"roux events repair\".");
}

RouxScanReport roux_monitor_take_last_scan(RouxMonitor *monitor)
{
    return (RouxScanReport){.coverage = 1 - atomic_exchange(&monitor->last_share_missed, 0),
                            .is_sampled = atomic_exchange(&monitor->last_is_sampled, false)};
}

RouxScanReport roux_monitor_take_scans(RouxMonitor *monitor)
{
    return (RouxScanReport){.n_queries = atomic_exchange(&monitor->n_scans, 0),
                            .rows_scanned = atomic_exchange(&monitor->rows_scanned, 0),
                            .rows_matched = atomic_exchange(&monitor->rows_matched, 0),
                            .blocks_skipped = atomic_exchange(&monitor->blocks_skipped, 0),
                            .elapsed_us = atomic_exchange(&monitor->scan_us, 0),
                            .coverage = 1 - atomic_exchange(&monitor->share_missed, 0)};
}

void roux_monitor_start_timeout(RouxMonitor *monitor, double seconds)
{
    monitor->timeout_seconds = seconds;
    if (seconds > 0)
        monitor->deadline_us = g_get_monotonic_time() + (int64_t)(seconds * G_USEC_PER_SEC);
}

void roux_monitor_print(RouxMonitor *monitor, const char *line)
{
    if (monitor && monitor->say)
        monitor->say(monitor->data, ROUX_SAY_PRINT, line);
}

bool roux_monitor_pause(const RouxMonitor *monitor, int attempt, RouxError **err)
{
    g_usleep(MIN(1UL << MIN(attempt, 8), ROUX_POLL_MS) * 1000);
    return roux_monitor_check(monitor, err);
}

bool roux_wait_briefly(pthread_cond_t *condition, pthread_mutex_t *mutex, int timeout_ms)
{
    int64_t until_us = g_get_real_time() + (int64_t)timeout_ms * 1000;
    struct timespec until = {until_us / G_USEC_PER_SEC, until_us % G_USEC_PER_SEC * 1000};
    return pthread_cond_timedwait(condition, mutex, &until) == 0;
}
