#include "base/script_file.h"

#include "base/bom.h"
#include "base/text.h"

char *roux_read_script(const char *dir, const char *path, RouxError **err)
{
    g_autofree char *full_path =
        g_path_is_absolute(path) || !dir ? g_strdup(path) : g_build_filename(dir, path, NULL);
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    gsize length;
    if (!g_file_get_contents(full_path, &text, &length, &error)) {
        if (error->code == G_FILE_ERROR_NOENT)
            roux_error_set(err, ROUX_ERROR_NOT_FOUND, "file \"%s\" does not exist", path);
        else
            roux_error_take_glib(err, ROUX_ERROR_IO, g_steal_pointer(&error));
        return NULL;
    }
    const char *invalid;
    if (!g_utf8_validate_len(text, length, &invalid)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "file \"%s\" is not UTF-8 text", path);
        roux_error_at(err, path, roux_line_at(text, (size_t)(invalid - text)));
        roux_error_hint(err, "Save it with the encoding UTF-8.");
        return NULL;
    }
    return g_strdup(text + roux_bom_length(text, length));
}
