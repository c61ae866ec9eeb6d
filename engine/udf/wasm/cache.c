#include "udf/wasm/cache.h"

#include "base/hash.h"

enum { HASH_DIGITS = 32 };

char *roux_wasm_cache_path(const char *state_dir, const char *name)
{
    return g_build_filename(state_dir, "udf", name, NULL);
}

GBytes *roux_wasm_cache_get(const char *state_dir, const char *name)
{
    if (!state_dir)
        return NULL;
    g_autofree char *path = roux_wasm_cache_path(state_dir, name);
    g_autofree char *content = NULL;
    size_t length = 0;
    if (!g_file_get_contents(path, &content, &length, NULL) || length < HASH_DIGITS)
        return NULL;
    length -= HASH_DIGITS;
    g_autofree char *hash = roux_hash(content, length);
    return g_str_equal(hash, content + length) ? g_bytes_new_take(g_steal_pointer(&content), length)
                                               : NULL;
}

bool roux_wasm_cache_put(const char *state_dir, const char *name, GBytes *content, RouxError **err)
{
    if (!state_dir)
        return true;
    g_autofree char *path = roux_wasm_cache_path(state_dir, name);
    g_autofree char *dir = g_path_get_dirname(path);
    if (g_mkdir_with_parents(dir, 0777) != 0)
        return roux_error_errno(err, "cannot make %s", dir);
    g_autoptr(GString) entry =
        g_string_new_len(g_bytes_get_data(content, NULL), (gssize)g_bytes_get_size(content));
    g_autofree char *hash = roux_hash(entry->str, entry->len);
    g_string_append(entry, hash);
    GError *error = NULL;
    return g_file_set_contents(path, entry->str, (gssize)entry->len, &error) ||
           roux_error_take_glib(err, ROUX_ERROR_IO, error);
}
