/* What other steps borrow from those on text. */
#ifndef ROUX_RECIPES_PREPARE_TEXT_STEPS_H
#define ROUX_RECIPES_PREPARE_TEXT_STEPS_H

#include "recipes/prepare/projection.h"

/* Without spaces, no-break ones too, tabs and line ends at either end. */
RouxValue roux_text_trim(RouxValue text);
const char *roux_compose_trim(RouxComposer *composer, const char *text);

#endif
