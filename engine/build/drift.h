/* Matching a batch's columns with its table's, by name. */
#ifndef ROUX_BUILD_DRIFT_H
#define ROUX_BUILD_DRIFT_H

#include "build/increment.h"

/* Makes the table one that can be changed unseen, and that has the batch's columns in the batch's
 * types. A new column is added; a lost or retyped one is an error. */
bool roux_drift_open_table(RouxIncrement *self, RouxError **err);

#endif
