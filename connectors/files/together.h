/* Typing some of a glob's files as they would be among all of them. */
#ifndef ROUX_FILES_TOGETHER_H
#define ROUX_FILES_TOGETHER_H

#include "connectors/files/scan.h"

/* Leaves the input with a complete survey. The other files in `all` are read only if the input's
 * would, by themselves, be typed otherwise than all were when last surveyed. That is remembered in
 * the file `memo`, which may be NULL or lost. */
bool roux_survey_together(RouxScanInput *input, GPtrArray *all, const char *memo, RouxError **err);

#endif
