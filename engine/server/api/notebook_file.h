/* The Markdown files that a request may name: those in the flow's folder, reached through no link
 * and no hidden folder. */
#ifndef ROUX_SERVER_API_NOTEBOOK_FILE_H
#define ROUX_SERVER_API_NOTEBOOK_FILE_H

#include "notebook/outline.h"

typedef struct {
    char *full_path;
    char *version; /* a hash of its bytes */
    char *content;
} RouxNotebookFile;

bool roux_notebook_file_read(RouxNotebookFile *self, const char *dir, const char *path,
                             RouxError **err);
void roux_notebook_file_clear(RouxNotebookFile *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxNotebookFile, roux_notebook_file_clear)

/* Whole or not at all, and with the mode that it had. */
bool roux_notebook_file_replace(RouxNotebookFile *self, const char *content, RouxError **err);
/* Also makes its folders. ROUX_ERROR_DATA if there is such a file already. */
bool roux_notebook_file_create(const char *dir, const char *path, const char *content,
                               RouxError **err);

/* Their paths, in order. `*is_cut` says that the folder was too large to be searched whole. */
GPtrArray *roux_notebook_files(const char *dir, bool *is_cut);

#endif
