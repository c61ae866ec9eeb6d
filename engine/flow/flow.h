/* flow/ turns flow.lua into a graph of connections, datasets and recipes, and selects from it.
 * It touches no database. Once loaded, a flow is read-only, so threads may share it. */
#ifndef ROUX_FLOW_FLOW_H
#define ROUX_FLOW_FLOW_H

#include "flow/check.h"
#include "flow/declaration.h"
#include "flow/writing.h"
#include "roux/connector.h"
#include "udf/udf.h"

#define ROUX_STATE_DIR ".roux" /* beside flow.lua */

/* Both lists end with NULL. */
typedef struct RouxRegistry {
    const RouxConnector *const *connectors;
    const RouxRecipeType *const *recipe_types;
} RouxRegistry;

typedef struct {
    const RouxDeclaration *declaration;
    const char *name;
    size_t index;                   /* in the flow's list */
    const RouxConnector *connector; /* NULL if the URL came from an unset env() */
    RouxConnSettings settings;
    const RouxDialect *dialect; /* as far as the URL tells; NULL: unknown, or it runs no SQL */
} RouxConnection;

typedef struct {
    const RouxDeclaration *declaration; /* its own or, failing that, its recipe's */
    char *name;
    size_t index; /* in the flow's list */
    const RouxConnection *connection;
    RouxPlace place;
    RouxRecipe *producer;            /* NULL for a source */
    char *table_schema, *table_name; /* own what `place` points to, where no option does */
} RouxDataset;

typedef struct RouxFlow RouxFlow;

struct RouxRecipe {
    const RouxDeclaration *declaration;
    RouxFlow *flow;
    size_t index;         /* in the flow's list */
    GPtrArray *inputs;    /* RouxDataset */
    size_t n_read_inputs; /* those after them are read only by its checks */
    GPtrArray *outputs;   /* RouxDataset; ends with `rejects`, if there is one */
    RouxDataset *rejects; /* takes the rows that `max_rejects`, its own or an input's, lets by */
    GPtrArray *consumers; /* RouxRecipe, once for each input of theirs that this one makes */
    char *script;
    const char *script_path;
    RouxSchema *types; /* may be NULL */
    GArray *indexes;   /* RouxIndex */
    double timeout_seconds;
    int n_retries;
    double retry_delay_seconds;
    RouxWriting writing;
    GArray *checks; /* RouxCheck */
};

struct RouxFlow {
    const RouxRegistry *registry;
    char *dir, *state_dir;
    char *program; /* the `roux` that runs its Lua cells; NULL: this process's own program */
    json_t *variables;
    char **overrides;        /* NAME=VALUE; may be NULL */
    GHashTable *files;       /* path to RouxSourceFile */
    GPtrArray *declarations; /* RouxDeclaration */
    GPtrArray *connections;  /* RouxConnection; "default" and the file system are always there */
    GPtrArray *datasets;     /* RouxDataset */
    GPtrArray *recipes;      /* RouxRecipe, each after those that it reads from */
    GPtrArray *schedules;    /* RouxSchedule */
    GPtrArray *alerts;       /* RouxAlert */
    GPtrArray *roles;        /* RouxRole */
    GArray *udfs;            /* RouxUdf *, and then NULL */
    GHashTable *datasets_by_name, *recipes_by_name;
    const RouxConnection *file_system;
    json_t *file_hashes;    /* of flow.lua and each module that it asked for, by path */
    json_t *environment;    /* what env() read, by name */
    double history_seconds; /* how long a run is kept */
};

/* `overrides` are NAME=VALUE, end with NULL, and may be NULL. The monitor gets what is printed. */
RouxFlow *roux_flow_load(const RouxRegistry *registry, const char *dir, char *const *overrides,
                         RouxMonitor *monitor, RouxError **err);
/* A flow whose one dataset is a file, with options as NAME=VALUE. */
RouxFlow *roux_flow_for_file(const RouxRegistry *registry, const char *dir, const char *path,
                             char *const *options, RouxError **err);
void roux_flow_free(RouxFlow *flow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxFlow, roux_flow_free)

/* For each of these, the flow owns the result, and a miss is an error that suggests a name. */
RouxDataset *roux_flow_dataset(const RouxFlow *flow, const char *name, RouxError **err);
const RouxConnection *roux_flow_connection(const RouxFlow *flow, const char *name, RouxError **err);
const json_t *roux_flow_variable(const RouxFlow *flow, const char *name, RouxError **err);
/* The same, given only its `variables`. */
const json_t *roux_variable_among(json_t *all, const char *name, RouxError **err);

/* Ends with NULL. */
const RouxUdf *const *roux_flow_udfs(const RouxFlow *flow);

/* The rule for the name of a dataset, a recipe or any other `kind` of thing. */
bool roux_flow_check_name(const char *kind, const char *name, RouxError **err);

/* Adds a file to a table like `file_hashes`. `text` is NULL for one that cannot be read. */
void roux_flow_note_file(json_t *file_hashes, const char *path, const char *text);

/* Accepts NULL. */
void roux_recipe_add_input(RouxRecipe *recipe, RouxDataset *dataset);
/* Whether it is an input that the recipe's rows are made from. */
bool roux_recipe_reads(const RouxRecipe *recipe, const RouxDataset *dataset);

/* Fails if an option of the dataset came from an unset env(). */
bool roux_dataset_check_env(const RouxDataset *dataset, RouxError **err);
/* Whether SQL runs there. */
bool roux_connection_has_sql(const RouxConnection *connection);
bool roux_connection_holds_events(const RouxConnection *connection);
/* The flow's only connection that does. The hint otherwise says to name one with `option`. */
const RouxConnection *roux_flow_event_store(const RouxFlow *flow, const char *option,
                                            RouxError **err);
/* Whether its database tells users apart, as it is taken to if the URL is not known. */
bool roux_connection_has_logins(const RouxConnection *connection);
/* The URL without its user and password. */
char *roux_connection_address(const RouxConnection *connection);
char *roux_url_without_password(const char *url);
/* Whether it is built into the SQL of a connector that runs udfs. */
bool roux_registry_has_function(const RouxRegistry *registry, const char *name, size_t n_args);
/* NULL if the URL is of no known kind. */
const RouxConnector *roux_registry_connector(const RouxRegistry *registry, const char *url);

#endif
