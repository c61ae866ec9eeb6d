/* Writing files so that they outlast a power cut, and mapping them. */
#ifndef ROUX_EVENTSTORE_STORE_DISK_H
#define ROUX_EVENTSTORE_STORE_DISK_H

#include "base/base.h"

/* False, with errno set, on failure. */
bool roux_file_write_at(int fd, const void *bytes, size_t size, size_t offset);
/* Writes a new file, and starts it on its way to the disk. */
bool roux_file_write(const char *path, const void *bytes, size_t size, RouxError **err);
/* Waits until a file, or a folder's list of them, is on the disk. */
bool roux_file_sync(const char *path, RouxError **err);
/* Whole or not at all, and on the disk when it returns. For one writer at a time. */
bool roux_file_replace(const char *path, const char *text, RouxError **err);

/* The first `size` bytes, which outlast the descriptor. NULL, with errno set, on failure. */
GBytes *roux_file_map(int fd, size_t size);
/* Whether `path` still names the file that is open. */
bool roux_file_is_at(int fd, const char *path);

#endif
