/* The greatest cursor that an output has seen, and so where its next read starts. */
#ifndef ROUX_BUILD_WATERMARK_H
#define ROUX_BUILD_WATERMARK_H

#include "build/increment.h"

/* Sets the increment's `bound`. */
bool roux_watermark_start(RouxIncrement *self, RouxError **err);
/* A condition on a source's cursor that every wanted row meets; NULL if there is no safe one. */
char *roux_watermark_push_down(const RouxIncrement *self, const RouxDialect *dialect,
                               const RouxField *cursor);
/* Takes the rows below the bound that meet a condition out of the batch, and moves the watermark
 * past the rest. */
bool roux_watermark_advance(RouxIncrement *self, const char *condition, RouxError **err);
/* As it now stands, in the cursor's type; may be NULL. It lives as long as the increment. */
bool roux_watermark_value(RouxIncrement *self, RouxValue *value, RouxError **err);

#endif
