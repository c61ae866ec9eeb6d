/* The recipe-type table, and what a recipe may do while it is declared and while it runs.
 *
 * A recipe only fills the stages of its outputs. The engine has locked them before `run`, and
 * publishes them together after it. Whatever a recipe reads through its run is recorded, and
 * decides when it is next stale. */
#ifndef ROUX_RECIPE_H
#define ROUX_RECIPE_H

#include "roux/dialect.h"
#include "roux/monitor.h"
#include "roux/options.h"

ROUX_BEGIN_PUBLIC

typedef struct RouxRecipe RouxRecipe; /* one declaration in flow.lua */
typedef struct RouxRun RouxRun;       /* one execution of it, on one thread */
typedef struct RouxUdf RouxUdf;       /* a function that flow.lua declares */

typedef struct {
    size_t struct_size;
    const char *name;              /* recipe.NAME in flow.lua */
    const RouxOptionSpec *options; /* its own, beside the common ones */
    bool many_outputs;
    /* Checks what the specs cannot, and names the inputs. Touches no database. */
    bool (*declare)(RouxRecipe *, RouxError **);
    /* Writes every output. */
    bool (*run)(RouxRun *, RouxError **);
    /* Optional: the SQL that `run` would start with, for a dry run. Release it with free(). */
    char *(*explain)(RouxRun *, RouxError **);
    bool outputs_are_optional; /* `outputs = {}` is allowed, and gives the usual one */
    /* Optional: a reason to run that the ledger cannot know, or NULL. Release it with free(). */
    char *(*why_stale)(const RouxRecipe *);
    /* It adds to one event table, and keeps track in its memo of what it has taken. So it has no
     * `write`, and the engine does not read its source files to see whether they have changed. */
    bool writes_events;
    /* With that: sets `*reason`, to be released with free(), if there is work to do by its memo and
     * the clock. The memo is NULL before the first build. */
    bool (*find_work)(const RouxRecipe *, const char *memo, int64_t now_us, char **reason,
                      RouxError **);
} RouxRecipeType;

/* Text that the user wrote, and where it starts. */
typedef struct {
    const char *text;
    const char *file; /* as the user would name it; may be NULL */
    long line;        /* 0: unknown */
} RouxSource;

typedef struct {
    const char *name;
    RouxValue value;
} RouxParam;

/* SQL as the user wrote it, with dataset names and :parameters. */
typedef struct {
    RouxSource sql; /* with a line, an error's position is counted on from it */
    size_t n_params;
    const RouxParam *params; /* these beat the flow's variables */
    /* Where to run if no table in it decides. NULL: the output's connection, or "default". */
    const char *connection;
    /* For roux_run_write_query: types for some of its columns, which the recipe's `types` beat. */
    const RouxSchema *types;
} RouxQuery;

/* Declaring. Results live as long as the flow. */

const char *roux_recipe_name(const RouxRecipe *recipe);
const RouxOptions *roux_recipe_options(const RouxRecipe *recipe);
/* NULL past the last one. */
const char *roux_recipe_output(const RouxRecipe *recipe, size_t index);
/* A text option, with the line of flow.lua on which it starts. */
RouxSource roux_recipe_source(const RouxRecipe *recipe, const char *option);
/* Where item `index` of a list of calls, such as step.trim "a", stands. It has no text. */
RouxSource roux_recipe_call_source(const RouxRecipe *recipe, const char *option, size_t index);
/* Places an error at an option's line. Returns false. */
bool roux_recipe_blame(const RouxRecipe *recipe, const char *option, RouxError **err);
/* Makes inputs of the datasets that a text option, or a list of texts, names. */
bool roux_recipe_add_inputs(RouxRecipe *recipe, const char *option, RouxError **err);
/* Makes inputs of the datasets that this SQL names. */
bool roux_recipe_add_sql_inputs(RouxRecipe *recipe, RouxSource sql, RouxError **err);
/* Reads the file that the option names, which becomes the recipe's script. */
bool roux_recipe_load_script(RouxRecipe *recipe, const char *option, RouxError **err);
/* Makes the first output a file in .roux/, unless flow.lua has a dataset that says where it goes.
 */
void roux_recipe_keep_output_private(RouxRecipe *recipe);
/* Its text is NULL when there is none. */
RouxSource roux_recipe_script(const RouxRecipe *recipe);
/* A miss is an error that suggests a name. */
const RouxUdf *roux_recipe_udf(const RouxRecipe *recipe, const char *name, RouxError **err);

/* Running. A `name` is a dataset's, unless a connection is spoken of. A reader must be closed
 * before `run` returns. */

const RouxRecipe *roux_run_recipe(const RouxRun *run);
RouxMonitor *roux_run_monitor(const RouxRun *run);

/* Fails unless the dataset is one of the recipe's inputs or outputs. */
bool roux_run_check_dataset(RouxRun *run, const char *name, RouxError **err);
bool roux_run_is_file(const RouxRun *run, const char *name);
/* The connection on which SQL over a dataset runs. */
const char *roux_run_connection_of(RouxRun *run, const char *name, RouxError **err);
/* Also fails for a connection that the flow does not have. */
const RouxDialect *roux_run_dialect(RouxRun *run, const char *name, RouxError **err);

/* An input's rows, or an output's once it is written. The reader is settled. */
RouxReader *roux_run_read(RouxRun *run, const char *name, RouxError **err);
RouxSchema *roux_run_schema(RouxRun *run, const char *name, RouxError **err);
/* A file's rows, with `types` (which may be NULL) for some columns, and two more at the end: each
 * row's file (text) and line (integer). */
RouxReader *roux_run_read_traced(RouxRun *run, const char *name, const RouxSchema *types,
                                 RouxError **err);
/* Puts settled rows in a temporary table on a connection, and gives its name, which lasts as long
 * as the run. */
const char *roux_run_load_take(RouxRun *run, const char *name, RouxReader *source, RouxError **err);
/* One statement. The reader may be unsettled; other calls may be made while it is open. */
RouxReader *roux_run_query(RouxRun *run, const RouxQuery *query, RouxError **err);
/* Any number of statements, run for their effect. Tables that they read are not tracked. */
bool roux_run_execute(RouxRun *run, const RouxQuery *query, RouxError **err);
/* The statement as the database would get it. Release it with free(). */
char *roux_run_resolve(RouxRun *run, const RouxQuery *query, RouxError **err);

/* Each of these fills an output's stage, with the recipe's `types` and `indexes`. */
bool roux_run_write_rows_take(RouxRun *run, const char *name, RouxReader *rows, RouxError **err);
/* No row leaves the database if the output is where the query runs. */
bool roux_run_write_query(RouxRun *run, const char *name, const RouxQuery *, RouxError **err);
bool roux_run_copy(RouxRun *run, const char *from, const char *to, RouxError **err);

/* How many rows the recipe may leave out: its own `max_rejects`, or else an input's. */
int64_t roux_run_max_rejects(const RouxRun *run);
/* Adds a row to the recipe's rejects. `origin` has no text, and may have no file. */
bool roux_run_reject(RouxRun *run, RouxSource origin, const char *reason, const char *row_text,
                     RouxError **err);

/* A flow variable, as JSON. NULL, with an error that suggests a name, if there is none. */
const struct json_t *roux_run_variable(RouxRun *run, const char *name, RouxError **err);
/* Every variable, as a JSON object, which the functions of roux/options.h can read. */
const struct json_t *roux_run_variables(RouxRun *run);
/* A udf, ready to be called. The recipe is stale once it changes. */
const RouxUdf *roux_run_udf(RouxRun *run, const char *name, RouxError **err);
/* The build's clock, as a date and as a timestamptz. Reading `now` makes a recipe always stale. */
RouxValue roux_run_today(RouxRun *run);
RouxValue roux_run_now(RouxRun *run);
/* The folder of flow.lua, and a note that the recipe read a module in it. */
const char *roux_run_flow_dir(const RouxRun *run);
void roux_run_note_module(RouxRun *run, const char *path, const char *text);

/* JSON files, by their paths, to be written once the outputs have passed their checks. JSON's null
 * removes one. */
void roux_run_keep_files(RouxRun *run, struct json_t *files);

/* A text that a recipe keeps in the ledger from one build to the next. NULL at first, and under
 * --full-refresh. It is kept only if the run sets it. */
const char *roux_run_memo(const RouxRun *run);
void roux_run_set_memo(RouxRun *run, const char *memo);

ROUX_END_PUBLIC

#endif
