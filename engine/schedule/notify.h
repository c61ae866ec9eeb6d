/* Telling a command or a URL. The URL and the command's arguments reach no message. */
#ifndef ROUX_SCHEDULE_NOTIFY_H
#define ROUX_SCHEDULE_NOTIFY_H

#include "schedule/scheduler.h"

extern const char *const roux_receiver_kinds[]; /* ends with NULL */

typedef struct {
    const char *owner;     /* the name of a schedule or an alert */
    const json_t *options; /* the owner's */
    const char *option;    /* "notify" or "on_failure" */
    const char *kind;
} RouxReceiver;

/* In such an option, which may be NULL, writes these variables as if they were unset. */
void roux_receivers_hide_environment(json_t *receivers, json_t *environment);

bool roux_receiver_exists(RouxReceiver receiver);
/* Tries once. What is hidden comes from this process's environment. */
bool roux_notify(const RouxSchedulerSettings *settings, RouxReceiver receiver,
                 const json_t *message, RouxError **err);

#endif
