/* The text files that people write: flows, scripts and notebooks. */
#ifndef ROUX_BASE_SCRIPT_FILE_H
#define ROUX_BASE_SCRIPT_FILE_H

#include "base/base.h"

/* A UTF-8 script without its byte order mark. Errors name the file as `path`, which is relative
 * to `dir`. A missing file is ROUX_ERROR_NOT_FOUND. */
char *roux_read_script(const char *dir, const char *path, RouxError **err);

#endif
