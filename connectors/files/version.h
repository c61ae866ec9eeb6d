/* Telling whether a file has changed. */
#ifndef ROUX_FILES_VERSION_H
#define ROUX_FILES_VERSION_H

#include <sys/stat.h>

#include "connectors/files/paths.h"
#include "roux/connector.h"

typedef struct {
    char text[96];
} RouxFileStamp;

/* Size, inode and time of last write. A rename leaves it alone; so may a write that comes within
 * the same tick of the file system's clock as the one before. */
RouxFileStamp roux_file_stamp(const struct stat *status);

/* Of the content, as 32 hex digits. */
char *roux_file_hash(const RouxFile *file, const RouxMonitor *monitor, RouxError **err);

char *roux_files_version(RouxConn *conn, const RouxPlace *place, RouxError **err);

#endif
