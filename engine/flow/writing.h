/* How a recipe writes its output: the options write, key, cursor, lookback and partition. */
#ifndef ROUX_FLOW_WRITING_H
#define ROUX_FLOW_WRITING_H

#include "base/period.h"
#include "roux/recipe.h"

#define ROUX_VALID_FROM "valid_from"
#define ROUX_VALID_TO "valid_to"

typedef enum {
    ROUX_WRITE_REPLACE,
    ROUX_WRITE_VIEW,
    ROUX_WRITE_APPEND,
    ROUX_WRITE_MERGE,
    ROUX_WRITE_HISTORY,
    ROUX_WRITE_PARTITIONS, /* chosen by `partition`, not by `write` */
} RouxWriteMode;

/* It borrows from the recipe's options. Whatever is not set is NULL. */
typedef struct {
    RouxWriteMode mode;
    const json_t *key; /* a list of columns */
    const char *cursor;
    const json_t *lookback;
    bool delete_missing;

    const char *partition_column;
    RouxPeriods periods;
    int64_t first_period;
    json_t *follows; /* an input's name to its time column */
} RouxWriting;

const char *roux_write_mode_name(RouxWriteMode mode);

/* Whether a build changes the table that is there, rather than replacing it. */
static inline bool roux_writing_is_incremental(const RouxWriting *writing)
{
    return writing->mode >= ROUX_WRITE_APPEND;
}

/* Fills the recipe's, and adds the indexes that it needs. The outputs must be known. */
bool roux_recipe_read_writing(RouxRecipe *recipe, const char **culprit, RouxError **err);
/* Once the inputs are known too. */
bool roux_recipe_check_follows(const RouxRecipe *recipe, RouxError **err);

#endif
