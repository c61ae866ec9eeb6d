#include "base/state_files.h"

#include <errno.h>
#include <unistd.h>

static bool write_file(const char *path, const json_t *content, RouxError **err)
{
    if (json_is_null(content))
        return unlink(path) == 0 || errno == ENOENT ||
               roux_error_errno(err, "cannot remove %s", path);
    g_autofree char *dir = g_path_get_dirname(path);
    if (g_mkdir_with_parents(dir, 0777) != 0)
        return roux_error_errno(err, "cannot make %s", dir);
    g_autofree char *text = json_dumps(content, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!text)
        return roux_error_set(err, ROUX_ERROR_DATA, "cannot write %s as JSON", path);
    GError *error = NULL;
    return g_file_set_contents_full(
               path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
               0600, &error) ||
           roux_error_take_glib(err, ROUX_ERROR_IO, error);
}

bool roux_state_files_write(json_t *changes, RouxError **err)
{
    bool written = true;
    for (void *at = json_object_iter(changes); at && written;
         at = json_object_iter_next(changes, at))
        written = write_file(json_object_iter_key(at), json_object_iter_value(at), err);
    json_object_clear(changes);
    return written;
}
