/* recipe.events adds the new rows of its input to an event table. How far it has come is its memo,
 * which commits with the rows.
 *
 *   follow   takes what is new in files. A mark says how far one has been read, and lineage finds
 *            the log_file that each mark is for, wherever it has been rotated to. See also
 *            listing, copies and ending
 *   tail     does that over and over, for `roux events tail`
 *   cursor   takes what is new in a table
 *   policy   drops and thins old rows; retain does that outside a build */
#ifndef ROUX_RECIPES_EVENTS_RECIPE_H
#define ROUX_RECIPES_EVENTS_RECIPE_H

#include "roux/recipe.h"

extern const RouxRecipeType roux_events_recipe;

#endif
