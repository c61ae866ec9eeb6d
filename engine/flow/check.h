/* The checks that a recipe declares, such as check.unique "id". build/ runs them. */
#ifndef ROUX_FLOW_CHECK_H
#define ROUX_FLOW_CHECK_H

#include "base/base.h"
#include "roux/recipe.h"

typedef enum {
    ROUX_CHECK_NOT_NULL,
    ROUX_CHECK_ACCEPTED_VALUES,
    ROUX_CHECK_RANGE, /* up to here, each row passes or fails by itself */
    ROUX_CHECK_UNIQUE,
    ROUX_CHECK_RELATIONSHIP,
    ROUX_CHECK_SQL,
    ROUX_CHECK_ROW_COUNT,
    ROUX_CHECK_FRESHNESS,
    ROUX_CHECK_VOLUME,
} RouxCheckKind;

enum { ROUX_MAX_VOLUME_BUILDS = 30 };

/* It borrows from the recipe's options. */
typedef struct {
    RouxCheckKind kind;
    const json_t *call;
    const json_t *columns; /* a list; may be NULL */
    const json_t *options;
    char *title;       /* "unique id" */
    RouxSource source; /* where it stands; its text is the SQL of check.sql */
    bool only_warns;
    double max_age_seconds; /* of a freshness check */
} RouxCheck;

/* Fills the recipe's `checks`. */
bool roux_recipe_read_checks(RouxRecipe *recipe, RouxError **err);
/* Adds the datasets that only its checks read to its inputs, so that they are built first. */
bool roux_recipe_add_check_inputs(RouxRecipe *recipe, RouxError **err);
void roux_check_clear(void *check);

#endif
