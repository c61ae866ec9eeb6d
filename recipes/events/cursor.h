/* Taking the rows of a table that are past a watermark, or at it and not yet seen. */
#ifndef ROUX_RECIPES_EVENTS_CURSOR_H
#define ROUX_RECIPES_EVENTS_CURSOR_H

#include "eventstore/intake/intake.h"
#include "roux/recipe.h"

/* Brings the memo up to date. */
bool roux_take_past_cursor(RouxRun *run, const char *input, json_t *memo, RouxIntake *intake,
                           RouxError **err);

#endif
