/* recipe.sync copies a dataset to another place. */
#ifndef ROUX_RECIPES_SYNC_RECIPE_H
#define ROUX_RECIPES_SYNC_RECIPE_H

#include "roux/recipe.h"

extern const RouxRecipeType roux_sync_recipe;

#endif
