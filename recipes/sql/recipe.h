/* recipe.sql puts the result of one SELECT into its output. */
#ifndef ROUX_RECIPES_SQL_RECIPE_H
#define ROUX_RECIPES_SQL_RECIPE_H

#include "roux/recipe.h"

extern const RouxRecipeType roux_sql_recipe;

#endif
