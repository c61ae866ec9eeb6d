/* What the actions of `roux events` share. Each is a RouxCommand, in a file of its own. */
#ifndef ROUX_CLI_EVENTS_H
#define ROUX_CLI_EVENTS_H

#include "cli/cli.h"

extern const RouxCommand roux_events_ingest_command, roux_events_tail_command,
    roux_events_stats_command, roux_events_repair_command, roux_events_retain_command,
    roux_events_outliers_command, roux_events_leaf_command;

/* The table that an action is about. Start it zeroed. */
typedef struct {
    char *connection_name; /* -c */
    RouxFlow *flow;        /* NULL if -c is a URL */
    RouxConnSettings settings;
    char *dir;        /* the store's */
    const char *name; /* the table's, in the store */
} RouxEventTarget;

#define ROUX_EVENT_TARGET_FLAGS(target)                                                            \
    {                                                                                              \
        "connection", 'c', 0, G_OPTION_ARG_FILENAME, &(target).connection_name,                    \
            "The store, if the flow has several; or events:DIR", "NAME"                            \
    }

/* Finds where the table or dataset of the first argument is. It need not exist. A failure is one
 * of usage. */
bool roux_event_target_find(RouxCli *cli, RouxEventTarget *target);
void roux_event_target_clear(RouxEventTarget *target);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxEventTarget, roux_event_target_clear)

#endif
