/* recipe.prepare types a file, and takes its rows through a list of steps.
 *
 * The rows are at any moment either a query in a database or a stream in Roux (pipeline.h). Most
 * steps work out columns from the values of one row (projection.h), and are written twice: in C,
 * which defines them, and in SQL, which may be right for only some values. */
#ifndef ROUX_RECIPES_PREPARE_RECIPE_H
#define ROUX_RECIPES_PREPARE_RECIPE_H

#include "roux/recipe.h"

extern const RouxRecipeType roux_prepare_recipe;

#endif
