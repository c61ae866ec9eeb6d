/* The rows between two steps. They are either a query, a chain of CTEs called layers, or a stream,
 * and move from one to the other only when a step needs them to. */
#ifndef ROUX_RECIPES_PREPARE_PIPELINE_H
#define ROUX_RECIPES_PREPARE_PIPELINE_H

#include "recipes/prepare/step.h"

/* Rows from a file carry these columns after the user's, for messages and to keep their order. */
enum { ROUX_TRACE_FILE, ROUX_TRACE_LINE, ROUX_TRACE_ORDER, ROUX_N_TRACES };
#define ROUX_ORDER_COLUMN "_roux_order"

/* A point in the chain of layers. */
typedef struct {
    size_t length;
    const char *table; /* as it follows FROM */
} RouxLayerMark;

struct RouxPipeline {
    RouxRun *run;
    const char *input;
    const RouxStep *step; /* the current one */
    /* The user's columns. In a query, one that is `inferred` has a type that is not known yet. */
    RouxSchema *schema;
    int64_t n_rejected;
    GStringChunk *strings;
    GString *account; /* set in a dry run, which moves no rows, and says here what would run */
    RouxReader *stream;
    const RouxError *blamed; /* the root of the last error that has an owner; only compared */

    const char *connection; /* where the query is, or where a stream would be loaded */
    const RouxDialect *dialect;
    GString *layers;
    const char *table; /* the last layer, as it follows FROM */
    int n_layers;      /* of the current step */

    bool traced;
    bool in_database;
    bool shuffled;     /* the query may no longer give a file's rows in their order */
    bool has_streamed; /* a step has worked on the stream, so it is more than a file being read */
    bool blind;        /* a dry run that knows only the columns that the steps name */
    bool lua_gave_no_rows; /* so the columns that it would have added are not known */
};

RouxPipeline roux_pipeline_make(RouxRun *run, GString *account);
void roux_pipeline_clear(RouxPipeline *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxPipeline, roux_pipeline_clear)

void roux_pipeline_begin_step(RouxPipeline *self, const RouxStep *step);
/* As roux_step_blame, unless the error is the file's, or that of an earlier step still streaming.
 */
bool roux_pipeline_blame(RouxPipeline *self, const RouxStep *step, RouxError **err);
/* In a dry run, says where the current step runs; `why` may be NULL. */
void roux_pipeline_tell(RouxPipeline *self, const char *why);
/* Writes the recipe's output. */
bool roux_pipeline_finish(RouxPipeline *self, RouxError **err);

/* Columns */

/* A column's index; -1, with an error, if there is none. */
long roux_pipeline_find(RouxPipeline *self, const char *name, RouxError **err);
/* Fails if two columns have one name, or one has that of a trace. */
bool roux_pipeline_check_names(const RouxPipeline *self, RouxError **err);
/* Finds out the type of an `inferred` column, which means reading it. */
bool roux_pipeline_settle(RouxPipeline *self, size_t column, RouxError **err);
/* The user's columns and then any traces, as a stream has them. */
RouxSchema *roux_pipeline_whole_schema(const RouxPipeline *self, const RouxSchema *columns);
void roux_pipeline_take_schema(RouxPipeline *self, RouxSchema *schema);

/* Rows, for messages */

typedef struct {
    char *file; /* NULL for a table's row */
    long line;
    GString *text; /* as CSV */
} RouxRowOrigin;

RouxRowOrigin roux_pipeline_describe_row(const RouxPipeline *self, const RouxBatch *batch,
                                         size_t row);
void roux_row_origin_clear(RouxRowOrigin *origin);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxRowOrigin, roux_row_origin_clear)
/* Says in an error which row it is about. Returns false. */
bool roux_pipeline_name_row(const RouxPipeline *self, const RouxBatch *batch, size_t row,
                            RouxError **err);

/* Bad rows */

/* Fails, with the row's `error`, unless one more row may be rejected after `n_rejected`. */
bool roux_pipeline_tolerate(const RouxPipeline *self, int64_t n_rejected, const RouxBatch *batch,
                            size_t row, const RouxError *error, RouxError **err);
/* Adds the row to the recipe's rejects, if it is tolerated. */
bool roux_pipeline_reject(RouxPipeline *self, const RouxStep *step, const RouxBatch *batch,
                          size_t row, const RouxError *error, RouxError **err);

/* Moving. In a dry run there is no stream. */

bool roux_pipeline_use_connection(RouxPipeline *self, const char *dataset, RouxError **err);
bool roux_pipeline_enter_database(RouxPipeline *self, RouxError **err);
bool roux_pipeline_leave_database(RouxPipeline *self, RouxError **err);

/* Writing SQL. The texts last as long as the pipeline. */

const char *roux_pipeline_keep_take(const RouxPipeline *self, char *text);
const char *roux_pipeline_name(const RouxPipeline *self, const char *name);
/* "a", "b" and, if asked, any traces. */
const char *roux_pipeline_names(const RouxPipeline *self, bool with_traces);
/* The traces' names, each after a comma. */
const char *roux_pipeline_traces(const RouxPipeline *self);

/* Adds a CTE that is no layer, such as "(n) AS (VALUES (1))", and gives its name. */
const char *roux_pipeline_add_table(RouxPipeline *self, const char *definition);
/* Adds SELECT `columns` FROM the last layer, then `tail`. A fenced one is worked out only once. */
void roux_pipeline_add_layer(RouxPipeline *self, const char *columns, const char *tail,
                             bool fenced);
RouxLayerMark roux_pipeline_mark(const RouxPipeline *self);
void roux_pipeline_return_to(RouxPipeline *self, RouxLayerMark mark);

/* Runs SELECT `columns` FROM the last layer, then `tail`. */
RouxReader *roux_pipeline_query(RouxPipeline *self, const char *columns, const char *tail,
                                RouxError **err);
bool roux_pipeline_has_row(RouxPipeline *self, const char *condition, bool *found, RouxError **err);
/* The rows that meet a condition (NULL: all), as a stream would have them. */
RouxReader *roux_pipeline_read(RouxPipeline *self, const char *condition, RouxError **err);

#endif
