/* From a place's name to files on disk. */
#ifndef ROUX_FILES_PATHS_H
#define ROUX_FILES_PATHS_H

#include <sys/stat.h>

#include "base/base.h"
#include "roux/connector.h"

typedef struct {
    char text[96];
} RouxFileStamp;

/* Size, inode and time of last write. A rename leaves it alone; so may a write that comes within
 * the same tick of the file system's clock as the one before. */
RouxFileStamp roux_file_stamp(const struct stat *status);

typedef struct {
    char *path;           /* to open */
    char *shown;          /* for messages: as the user would write it */
    const char *label;    /* the end of `shown`: the name, after any folders that a glob chose */
    RouxFileStamp stamp;  /* when it was matched */
    int fd;               /* -1, unless it is pinned */
    RouxExcerpt *excerpt; /* that stands for its content; may be NULL */
} RouxFile;

/* `base_dir` may be NULL. */
RouxFile *roux_file_new(const char *base_dir, const char *name);
void roux_file_free(RouxFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxFile, roux_file_free)

/* The RouxFiles that a path or glob names, in byte order. None is ROUX_ERROR_NOT_FOUND. */
GPtrArray *roux_files_match(const char *base_dir, const char *name, RouxError **err);

/* The one pinned file that an excerpt stands for. */
GPtrArray *roux_files_of_excerpt(const char *name, RouxExcerpt *excerpt, RouxError **err);

/* Holds the file open, so that it reads the same even if another takes its name. */
bool roux_file_pin(RouxFile *file, RouxError **err);
/* A descriptor at the file's start, or -1. Those of a pinned file share their position. */
int roux_file_open(const RouxFile *file, RouxError **err);

/* The path of a hidden companion: dir/name becomes dir/.roux-ROLE.name, which keeps the extension
 * and which no glob matches. */
char *roux_companion_path(const char *path, const char *role);

/* These two wait until the file, or its new name in the same folder, is on the disk. If they fail,
 * errno says why. */
bool roux_sync(const char *path);
bool roux_rename_durably(const char *from, const char *to);

#endif
