/* Taking the lines that files have gained since a memo was written. */
#ifndef ROUX_RECIPES_EVENTS_FOLLOW_H
#define ROUX_RECIPES_EVENTS_FOLLOW_H

#include "eventstore/intake/intake.h"
#include "roux/connector.h"

typedef struct {
    const char *dir;
    const char *const *patterns; /* names or globs, relative to `dir`; they end with NULL */
    const RouxOptions *options;  /* of a file */
    bool may_be_absent;          /* it is no error if nothing matches */
} RouxLogs;

typedef enum {
    ROUX_LOGS_TAKEN,
    ROUX_LOGS_COPIED, /* all is taken, but only their content says so */
    ROUX_LOGS_WAITING,
    ROUX_LOGS_CHANGED,
} RouxLogNews;

/* Whether a file of that name would be among them. */
bool roux_logs_cover(RouxLogs logs, const char *name);
/* Whether there may be lines to take. It opens no file whose stamp is as its mark has it. */
bool roux_logs_find_news(RouxLogs logs, const json_t *memo, RouxLogNews *news, RouxError **err);
/* Brings the memo up to date. */
bool roux_take_from_logs(RouxLogs logs, json_t *memo, RouxIntake *intake, RouxMonitor *monitor,
                         RouxError **err);

#endif
