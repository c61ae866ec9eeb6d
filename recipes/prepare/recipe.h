/* recipe.prepare types a file. */
#ifndef ROUX_RECIPES_PREPARE_RECIPE_H
#define ROUX_RECIPES_PREPARE_RECIPE_H

#include "roux/recipe.h"

extern const RouxRecipeType roux_prepare_recipe;

#endif
