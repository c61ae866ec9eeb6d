/* A merge's rows below the bound. Two kinds still matter: those of a key that was removed and has
 * come back, and those that outdo a row whose cursor is NULL, since that is always read. */
#ifndef ROUX_BUILD_OLD_ROWS_H
#define ROUX_BUILD_OLD_ROWS_H

#include "build/keys.h"

/* Fails with ROUX_ERROR_RESTART if the source's database has left out any that matter. */
bool roux_old_rows_check_read(RouxKeyedWrite merge, RouxError **err);
/* Takes the others out of the batch, and moves the watermark. */
bool roux_old_rows_drop(const RouxKeyedWrite *merge, RouxError **err);

#endif
