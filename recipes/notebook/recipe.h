/* recipe.notebook: runs every cell and saves its snapshot; the cells in `outputs` become datasets.
 */
#ifndef ROUX_RECIPES_NOTEBOOK_RECIPE_H
#define ROUX_RECIPES_NOTEBOOK_RECIPE_H

#include "roux/recipe.h"

extern const RouxRecipeType roux_notebook_recipe;

#endif
