/* Telling whether a file has changed. */
#ifndef ROUX_FILES_VERSION_H
#define ROUX_FILES_VERSION_H

#include "connectors/files/paths.h"
#include "roux/connector.h"

/* Of the content, as 32 hex digits. */
char *roux_file_hash(const RouxFile *file, const RouxMonitor *monitor, RouxError **err);

/* The connector's calls. */
char *roux_files_version(RouxConn *conn, const RouxPlace *place, RouxError **err);
json_t *roux_files_parts(RouxConn *conn, const RouxPlace *place, RouxError **err);

#endif
