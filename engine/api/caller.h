/* What a caller of roux/roux.h hands over: sized structs, a way to cancel, and a listener. */
#ifndef ROUX_API_CALLER_H
#define ROUX_API_CALLER_H

#include "base/monitor.h"
#include "roux/roux.h"

struct RouxCancel {
    atomic_bool is_requested;
};

/* Fills `ours` from a struct that starts with its size, which may be that of an earlier or a later
 * version. What it lacks is zeroed, as is all of `ours` if it is NULL. */
bool roux_sized_copy(void *ours, size_t size, const void *theirs, const char *type_name,
                     RouxError **err);

/* A monitor for work outside a build. It must not move once it is set up. */
typedef struct {
    RouxMonitor monitor;
    RouxListener on_message;
    void *data;
    pthread_mutex_t turn; /* a query's threads call `on_message` one at a time */
} RouxCallerMonitor;

void roux_caller_monitor_init(RouxCallerMonitor *self, const RouxCancel *cancel,
                              RouxListener on_message, void *data);

#endif
