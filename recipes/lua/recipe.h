/* recipe.lua: a script that drives SQL through the `roux` module. */
#ifndef ROUX_RECIPES_LUA_RECIPE_H
#define ROUX_RECIPES_LUA_RECIPE_H

#include "roux/recipe.h"

extern const RouxRecipeType roux_lua_recipe;

#endif
