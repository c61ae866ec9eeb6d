/* From a place's name to files on disk. */
#ifndef ROUX_FILES_PATHS_H
#define ROUX_FILES_PATHS_H

#include "base/base.h"

typedef struct {
    char *path;        /* to open */
    char *shown;       /* for messages: as the user would write it */
    const char *label; /* the end of `shown`: the name, after any folders that a glob chose */
} RouxFile;

/* `base_dir` may be NULL. */
RouxFile *roux_file_new(const char *base_dir, const char *name);
void roux_file_free(RouxFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxFile, roux_file_free)

/* The RouxFiles that a path or glob names, in byte order. None is ROUX_ERROR_NOT_FOUND. */
GPtrArray *roux_files_match(const char *base_dir, const char *name, RouxError **err);

/* The path of a hidden companion: dir/name becomes dir/.roux-ROLE.name, which keeps the extension
 * and which no glob matches. */
char *roux_companion_path(const char *path, const char *role);

/* Renames within one folder, and waits until that is on the disk. If it fails, errno says why. */
bool roux_rename_durably(const char *from, const char *to);

#endif
