/* cli/ is the `roux` program: one file a command, and the only code that prints. Results go to
 * standard output; progress, notices and errors to standard error. */
#ifndef ROUX_CLI_CLI_H
#define ROUX_CLI_CLI_H

#include <stdio.h>

#include "base/monitor.h"
#include "build/session.h"
#include "flow/flow.h"
#include "schedule/scheduler.h"

enum { ROUX_EXIT_DONE, ROUX_EXIT_FAILED, ROUX_EXIT_USAGE };

typedef struct RouxCommand RouxCommand;

/* One invocation. */
typedef struct {
    const RouxCommand *command;
    char **arguments; /* until they are parsed, all of them; then those that are not flags */
    char *dir;        /* -C; may be NULL */
    char **overrides; /* --var; may be NULL */
    int64_t now_us;
    bool is_clock_set; /* by --now */
    atomic_bool *interrupted;
    RouxMonitor monitor; /* for work outside a build; it prints what it is told */
    RouxError *error;    /* printed when the command returns */
} RouxCli;

struct RouxCommand {
    const char *name, *usage, *summary;
    const char *details; /* for --help, with examples */
    int min_arguments, max_arguments;
    int (*run)(RouxCli *cli); /* returns the exit status */
};

extern const RouxCommand roux_init_command, roux_build_command, roux_status_command,
    roux_graph_command, roux_history_command, roux_schedule_command, roux_show_command,
    roux_schema_command, roux_sql_command, roux_check_command, roux_verify_command,
    roux_prune_command, roux_connections_command, roux_notebook_command, roux_events_command,
    roux_udf_command, roux_serve_command, roux_user_command, roux_alert_command;

/* Takes the common flags and the command's own, which may be NULL, out of the arguments. */
bool roux_cli_parse(RouxCli *cli, const GOptionEntry *flags);
/* The index of a flag's value, which may be NULL for the first, in a NULL-terminated list. */
bool roux_cli_choose(RouxCli *cli, const char *flag, const char *value, const char *const *choices,
                     int *index);
bool roux_cli_check_least(RouxCli *cli, const char *flag, int value, int least);
/* Leaves `*seconds` as it is if `value` is NULL. */
bool roux_cli_duration(RouxCli *cli, const char *flag, const char *value, double *seconds);

/* The flow's folder: -C, or else the current one. */
const char *roux_cli_dir(const RouxCli *cli);
RouxFlow *roux_cli_load_flow(RouxCli *cli);
RouxSession roux_cli_session(RouxCli *cli, RouxWarehouse *warehouse, RouxAccess access);
/* Its paths last as long as the process. */
RouxSchedulerSettings roux_cli_scheduler_settings(RouxCli *cli);

/* The exit status for the error that `cli` holds. */
int roux_cli_failure(const RouxCli *cli);
/* Prints the error, and clears it. */
void roux_cli_report(RouxError **err);
/* Makes JSON the command's result. */
void roux_cli_print_json(const json_t *json);

/* A text flag's bytes are taken as they are, whatever the locale. */
#define ROUX_FLAG(name, kind, target, help, placeholder)                                           \
    {                                                                                              \
        name, 0, 0, G_OPTION_ARG_##kind, target, help, placeholder                                 \
    }

#endif
