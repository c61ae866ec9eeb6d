/* A monitor is how running work learns that it must stop, and says how it is going. Whatever
 * waits or loops checks its monitor at least every ROUX_POLL_MS, so no call ever has to be
 * interrupted from another thread. Every function here is thread-safe and accepts NULL. */
#ifndef ROUX_MONITOR_H
#define ROUX_MONITOR_H

#include <stdint.h>

#include "roux/error.h"

ROUX_BEGIN_PUBLIC

enum { ROUX_POLL_MS = 50 };

typedef struct RouxMonitor RouxMonitor;

/* What a server says of a query that it has not finished. */
typedef struct {
    bool queued;
    int percent; /* -1: it cannot tell */
    int64_t rows_read;
} RouxQueryProgress;

/* What queries read, where a store can tell. */
typedef struct {
    int64_t n_queries;
    int64_t rows_scanned, rows_matched;
    int64_t blocks_skipped;
    int64_t elapsed_us;
    double coverage; /* the share of the rows that an answer took into account; of several, the
                        least */
    bool is_sampled; /* the answer is raw events, of which some stand for several */
} RouxScanReport;

/* False, with ROUX_ERROR_CANCELLED or ROUX_ERROR_TIMEOUT, once the work must stop. Cheap. */
bool roux_monitor_check(const RouxMonitor *monitor, RouxError **err);
/* Tells the user a lower-case fact that is no error. */
void roux_monitor_notice(RouxMonitor *monitor, const char *format, ...) ROUX_PRINTF(2);
/* Says how the query that the work waits for is going; NULL once there is none. */
void roux_monitor_report_query(RouxMonitor *monitor, const RouxQueryProgress *progress);
/* Adds a query that has ended, and tells the user if its answer was partial. */
void roux_monitor_report_scan(RouxMonitor *monitor, const RouxScanReport *report);
/* False, with ROUX_ERROR_DATA, if the coverage is below 1 and the work needs whole answers. */
bool roux_monitor_check_coverage(const RouxMonitor *monitor, double coverage, RouxError **err);

ROUX_END_PUBLIC

#endif
