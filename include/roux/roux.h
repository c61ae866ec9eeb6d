/* Roux inside another program: open a flow, build it, and query it. This header includes the rest.
 *
 * Ownership. `_new` and `_open` pair with `_free` and `_close`, which accept NULL. A `_take`
 * function consumes its argument, even when it fails. All else is borrowed for the call, unless a
 * comment says otherwise. The caller frees an error, whose pointer must start as NULL.
 *
 * Options. A NULL pointer, or a zeroed member, asks for the default. Set `struct_size` to the size
 * of the struct, so that later versions can add members. A list of texts ends with NULL.
 *
 * Threads. An open flow does not change, so any number of threads may build and query it at once.
 * Any other object is for one thread at a time, unless a comment says otherwise. */
#ifndef ROUX_ROUX_H
#define ROUX_ROUX_H

#include "roux/builder.h"
#include "roux/connector.h"
#include "roux/recipe.h"

ROUX_BEGIN_PUBLIC

/* Of the library that is loaded: "MAJOR.MINOR.PATCH". */
const char *roux_version(void);

/* Registering. A registry starts with the connectors and recipe types that Roux has. It must
 * outlive the flows that are opened with it, and not change while another thread uses one. */

typedef struct RouxRegistry RouxRegistry;

RouxRegistry *roux_registry_new(void);
void roux_registry_free(RouxRegistry *registry);
/* These copy the table, but not what it points to. They fail if it lacks an entry, or if its name
 * or a URL prefix is taken. Roux calls its functions from several threads at once. */
bool roux_register_connector(RouxRegistry *registry, const RouxConnector *connector,
                             RouxError **err);
bool roux_register_recipe_type(RouxRegistry *registry, const RouxRecipeType *type, RouxError **err);

/* Cancelling, and listening. */

/* Once it is requested, all work that was given it stops, and so does any that is given it later.
 * A build that is cancelled from elsewhere, such as the web app, requests it too. */
typedef struct RouxCancel RouxCancel;

RouxCancel *roux_cancel_new(void);
/* May be called from any thread, and from a signal handler. */
void roux_cancel_request(RouxCancel *cancel);
void roux_cancel_free(RouxCancel *cancel);

/* Hears a notice, or a line that a script printed. `recipe` may be NULL. Like the other callbacks,
 * it is called from any thread, but by one at a time for each build or query, which waits. */
typedef void (*RouxListener)(void *data, const RouxRecipe *recipe, const char *text);

/* Opening. */

typedef struct RouxFlow RouxFlow;

typedef struct {
    size_t struct_size;
    const char *const *variables; /* NAME=VALUE, as for --var */
    const RouxRegistry *registry;
    /* The `roux` program, in which a notebook's Lua cells run. By default, the one that was
     * installed with the library. */
    const char *program;
    RouxCancel *cancel;
    RouxListener on_message;
    void *data;
} RouxOpenOptions;

/* Runs the flow.lua in `dir`. Touches no database. */
RouxFlow *roux_flow_open(const char *dir, const RouxOpenOptions *options, RouxError **err);
/* Its reports and readers must be released first. */
void roux_flow_close(RouxFlow *flow);

/* Building. */

typedef enum {
    ROUX_PENDING, /* never in a report */
    ROUX_BUILT,
    ROUX_FRESH,
    ROUX_STALE,     /* in a dry run */
    ROUX_PROTECTED, /* stale, but it is built only by name */
    ROUX_FAILED,
    ROUX_SKIPPED, /* since one that it reads from failed */
    ROUX_CANCELLED,
} RouxStatus;

typedef struct RouxReport RouxReport;   /* what a build came to */
typedef struct RouxOutcome RouxOutcome; /* one recipe's part of that, which the report owns */

typedef struct {
    size_t n_done, n_running, n_in_all; /* recipes */
    int64_t n_rows;                     /* that the running ones have moved through Roux */
} RouxBuildProgress;

/* These are the flags of `roux build`. */
typedef struct {
    size_t struct_size;
    const char *const *targets; /* recipes or datasets; with none and no tags, everything */
    const char *const *tags;
    bool only;       /* not what they read */
    bool downstream; /* also what reads them */
    bool force, full_refresh, dry_run;
    int n_threads;
    const char *from, *to; /* the periods to build, both included */
    int64_t now_us;        /* the clock, in microseconds since 1970 in UTC */
    const char *trigger;   /* what started the build, for the history */
    RouxCancel *cancel;
    RouxListener on_message;
    void (*on_outcome)(void *data, const RouxOutcome *outcome);
    void (*on_progress)(void *data, const RouxBuildProgress *progress); /* ten times a second */
    void *data;
} RouxBuildOptions;

/* Builds what is stale, and returns once its threads have ended. It fails only if the build cannot
 * start: a recipe's failure is in its outcome. */
RouxReport *roux_flow_build(const RouxFlow *flow, const RouxBuildOptions *options, RouxError **err);

/* Whether no recipe failed or was cancelled. */
bool roux_report_is_ok(const RouxReport *report);
/* Each comes after those that it reads from. NULL past the last one. */
const RouxOutcome *roux_report_outcome(const RouxReport *report, size_t index);
/* All that `roux build --json` prints, checks and SQL included. Release it with free(). */
char *roux_report_json(const RouxReport *report);
void roux_report_free(RouxReport *report);

const RouxRecipe *roux_outcome_recipe(const RouxOutcome *outcome);
RouxStatus roux_outcome_status(const RouxOutcome *outcome);
/* Why it was stale or skipped: "variable top_n changed". May be NULL. */
const char *roux_outcome_reason(const RouxOutcome *outcome);
/* NULL unless it failed. */
const RouxError *roux_outcome_error(const RouxOutcome *outcome);
/* How many rows an output has; -1 for a view, and where it is not known. */
int64_t roux_outcome_rows(const RouxOutcome *outcome, size_t output_index);
/* "built", "fresh" and so on. */
const char *roux_status_name(RouxStatus status);

/* Querying. */

typedef struct {
    size_t struct_size;
    size_t n_params;
    const RouxParam *params; /* for each :name; these beat the flow's variables */
    const char *connection;  /* where to run if no dataset in the SQL decides */
    /* Where a database types values and not columns, as SQLite does, Roux first reads all the rows
     * into a temporary file, to find each column's type. With this they come at once, unsettled. */
    bool may_be_unsettled;
    int64_t now_us;
    /* These three are used until the reader is closed. */
    RouxCancel *cancel;
    RouxListener on_message;
    void *data;
} RouxQueryOptions;

/* Runs one statement, which names datasets as in `roux sql`. The reader has connections of its own
 * until it is closed. If the statement gives no rows, it has run, and the reader has no columns. */
RouxReader *roux_flow_query(const RouxFlow *flow, const char *sql, const RouxQueryOptions *options,
                            RouxError **err);

ROUX_END_PUBLIC

#endif
