/* Appending a glob without a cursor: only new files are read, and a changed one is read anew. */
#ifndef ROUX_BUILD_NEW_FILES_H
#define ROUX_BUILD_NEW_FILES_H

#include "build/increment.h"

/* Limits the session to the files that must be read. */
bool roux_new_files_choose(RouxIncrement *self, RouxError **err);
/* Deletes the rows that came from the files that have changed. */
bool roux_new_files_withdraw(RouxIncrement *self, RouxError **err);

#endif
