#include "build/offenders.h"

#include <unistd.h>

#include "base/table_json.h"

json_t *roux_offenders_entry(const char *check, const RouxFinding *finding)
{
    json_t *entry = json_pack("{ss ss}", "check", check, "message", finding->fault);
    if (finding->rows)
        roux_table_to_json(entry, &finding->rows->batch, SIZE_MAX);
    return entry;
}

static char *path_of(const char *state_dir, const char *output)
{
    return g_strdup_printf("%s/checks/%s.json", state_dir, output);
}

bool roux_offenders_save(const char *state_dir, const char *output, const json_t *entries,
                         RouxError **err)
{
    g_autofree char *path = path_of(state_dir, output);
    if (json_array_size(entries) == 0) {
        unlink(path);
        return true;
    }
    g_autofree char *dir = g_path_get_dirname(path);
    g_autofree char *text = json_dumps(entries, JSON_COMPACT);
    GError *error = NULL;
    if (g_mkdir_with_parents(dir, 0777) != 0)
        return roux_error_errno(err, "cannot make %s", dir);
    return g_file_set_contents(path, text, -1, &error) ||
           roux_error_take_glib(err, ROUX_ERROR_IO, error);
}

json_t *roux_offenders_load(const char *state_dir, const char *output)
{
    g_autofree char *path = path_of(state_dir, output);
    json_t *entries = json_load_file(path, JSON_ALLOW_NUL, NULL);
    return entries ? entries : json_array();
}
