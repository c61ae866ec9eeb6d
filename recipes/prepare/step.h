/* The kinds of step, and one use of one in flow.lua. */
#ifndef ROUX_RECIPES_PREPARE_STEP_H
#define ROUX_RECIPES_PREPARE_STEP_H

#include "base/base.h"
#include "roux/recipe.h"

typedef struct RouxPipeline RouxPipeline;
typedef struct RouxProjection RouxProjection;
typedef struct RouxStepType RouxStepType;

/* It borrows from the recipe. */
typedef struct {
    const RouxStepType *type;
    RouxRecipe *recipe;
    size_t number; /* from 1 */
    RouxSource place;
    json_t *call, *options;
    size_t n_items;
} RouxStep;

/* What a step takes before its options. */
typedef enum {
    ROUX_TAKES_NOTHING,
    ROUX_TAKES_ONE,     /* a column or a condition */
    ROUX_TAKES_UDF,     /* its name; the columns are the option `args` */
    ROUX_TAKES_SOME,    /* at least one column */
    ROUX_TAKES_SEVERAL, /* the same, to make one column of them */
    ROUX_TAKES_ANY,     /* columns; with none, it works on all */
    ROUX_TAKES_ENTRIES, /* column = "text", in place of options */
    ROUX_TAKES_FUNCTION,
} RouxTakes;

struct RouxStepType {
    const char *name;
    const char *example; /* of its arguments */
    RouxTakes takes;
    const RouxOptionSpec *options;
    /* Optional: what the specs cannot check. Touches no database. */
    bool (*check)(const RouxStep *, RouxError **);
    /* One of these two. */
    bool (*project)(const RouxStep *, RouxProjection *, RouxError **);
    bool (*perform)(const RouxStep *, RouxPipeline *, RouxError **);
    /* Optional: whether a file's column of this kind has lost a spelling that the step needs. */
    bool (*needs_spelling)(const RouxStep *, const char *column, RouxKind);
    /* Optional: gets ready, before any step has read a row. Not called in a dry run. */
    bool (*set_up)(const RouxStep *, RouxRun *, RouxError **);
};

/* Each list ends with a NULL name. */
extern const RouxStepType roux_column_steps[], roux_sql_steps[], roux_row_steps[],
    roux_unpivot_steps[], roux_text_steps[], roux_pattern_steps[], roux_value_steps[],
    roux_number_steps[], roux_date_steps[], roux_lua_steps[], roux_apply_steps[];

bool roux_steps_declare(RouxRecipe *recipe, RouxError **err);
bool roux_steps_make_view(const RouxRecipe *recipe);
/* The RouxStep items of a recipe that has been declared. */
GArray *roux_steps_of(const RouxRecipe *recipe);

/* For a `needs_spelling` that works on the text itself. An integer has lost at most its thousands
 * marks, so one that stays beside the result keeps its type. */
bool roux_step_needs_text(const RouxStep *step, const char *column, RouxKind kind);

/* NULL past the last one. */
const char *roux_step_item(const RouxStep *step, size_t index);
/* The columns that it names: its items, its entries, or its udf's arguments. */
GPtrArray *roux_step_columns(const RouxStep *step);
/* A text option; NULL if it is not set. */
const char *roux_step_text(const RouxStep *step, const char *option);
/* Fails unless a text option, or a list of texts, is set and has no empty text. */
bool roux_step_check_filled(const RouxStep *step, const char *option, RouxError **err);
/* Names the step in an error, and places it there unless it has a place. Returns false. */
bool roux_step_blame(const RouxStep *step, RouxError **err);
/* Sets an error about how the step is written, with its example for a hint. Returns false. */
bool roux_step_misused(const RouxStep *step, RouxError **err, const char *format, ...)
    ROUX_PRINTF(3);

#endif
