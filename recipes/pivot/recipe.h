/* recipe.pivot: finds the top values of a column, and makes columns of them in one GROUP BY.
 * expression.h reads the user's aggregates; pivot.h ties the other files together. */
#ifndef ROUX_RECIPES_PIVOT_RECIPE_H
#define ROUX_RECIPES_PIVOT_RECIPE_H

#include "roux/recipe.h"

extern const RouxRecipeType roux_pivot_recipe;

#endif
