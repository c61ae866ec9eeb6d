#include "connectors/leaves/holders.h"

#include "eventstore/store/folder.h"

/* GLib would wait for the disk before its own rename, and this is on the way of a query. */
void roux_leaves_remember(const char *path, const json_t *memory)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = json_dumps(memory, JSON_COMPACT);
    g_autofree char *draft = g_strdup_printf("%s.%08x", path, g_random_int());
    g_mkdir_with_parents(folder, 0777);
    if (!g_file_set_contents_full(draft, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL) ||
        rename(draft, path) != 0)
        remove(draft);
}

static const char *identity_of(const RouxLeafCall *call)
{
    return call->error ? "" : roux_options_text(call->answer.head, "folder", "");
}

/* NULL if that is no identity. */
static char *path_of(const char *dir, const char *identity, const char *table)
{
    g_autofree char *folder = g_build_filename(dir, ROUX_HOLDERS_FOLDER, identity, NULL);
    return g_uuid_string_is_valid(identity) ? roux_folder_path(folder, table, NULL) : NULL;
}

void roux_holders_note_batch(const char *dir, const char *table, const RouxLeafCall *call)
{
    g_autofree char *path = path_of(dir, identity_of(call), table);
    g_autoptr(json_t) note = json_pack("{ss}", "url", call->url);
    if (path && !g_file_test(path, G_FILE_TEST_EXISTS))
        roux_leaves_remember(path, note);
}

static void note_description(const char *dir, const char *table, const RouxLeafCall *call)
{
    g_autofree char *path = path_of(dir, identity_of(call), table);
    const json_t *part = json_object_get(call->answer.head, "part");
    if (!path || !part)
        return;
    json_int_t n_rows = roux_leaf_count(part, "rows");
    g_autoptr(json_t) before = json_load_file(path, 0, NULL);
    g_autoptr(json_t) note = json_pack("{ss sI}", "url", call->url, "rows", n_rows);
    if (!n_rows)
        remove(path);
    else if (!json_equal(note, before))
        roux_leaves_remember(path, note);
}

/* A folder that another leaf serves now is not, and nor is one whose leaf is down or unlisted. */
static bool is_replaced(const char *identity, const char *url, const RouxFleet *fleet,
                        const RouxLeafCalls *descriptions)
{
    bool has_answered = false;
    for (size_t i = 0; i < fleet->n_leaves; i++) {
        const RouxLeafCall *call = roux_leaf_calls_at(descriptions, i);
        if (g_str_equal(identity_of(call), identity))
            return false;
        has_answered |= !call->error && g_str_equal(call->url, url);
    }
    return has_answered;
}

json_t *roux_holders_find_lost(const char *dir, const char *table, const RouxFleet *fleet,
                               const RouxLeafCalls *descriptions)
{
    for (size_t i = 0; i < fleet->n_leaves; i++)
        note_description(dir, table, roux_leaf_calls_at(descriptions, i));
    json_t *lost = json_array();
    g_autofree char *folder = g_build_filename(dir, ROUX_HOLDERS_FOLDER, NULL);
    g_autoptr(GDir) identities = g_dir_open(folder, 0, NULL);
    for (const char *identity; identities && (identity = g_dir_read_name(identities));) {
        g_autofree char *path = path_of(dir, identity, table);
        g_autoptr(json_t) note = path ? json_load_file(path, 0, NULL) : NULL;
        if (!note ||
            !is_replaced(identity, roux_options_text(note, "url", ""), fleet, descriptions))
            continue;
        json_object_set_new(
            note, "reason",
            json_sprintf("the folder that had its events is gone. Start it on that folder, or "
                         "accept the loss by removing %s/%s from the connection's folder",
                         ROUX_HOLDERS_FOLDER, identity));
        json_array_append(lost, note);
    }
    return lost;
}
