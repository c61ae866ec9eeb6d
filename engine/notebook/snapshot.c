#include "notebook/snapshot.h"

#include <errno.h>
#include <string.h>

#include "base/calendar.h"
#include "base/json_text.h"
#include "base/table_json.h"
#include "base/text.h"
#include "notebook/digest.h"

enum { MAX_NAME_BYTES = 100 };

char *roux_snapshot_dir(const RouxFlow *flow, const char *notebook_path)
{
    g_autofree char *path = roux_notebook_path(flow->dir, notebook_path);
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *name = roux_name_with_hash(base, path, MAX_NAME_BYTES);
    return g_build_filename(flow->state_dir, "snapshots", name, NULL);
}

static char *file_name_for(const char *name)
{
    return strlen(name) > MAX_NAME_BYTES ? roux_name_with_hash(name, name, MAX_NAME_BYTES)
                                         : g_strdup(name);
}

static char *path_in(const char *dir, const RouxCell *cell, const RouxRole *role)
{
    g_autofree char *cell_part = file_name_for(cell->name);
    g_autofree char *role_part = file_name_for(role ? role->name : "");
    return g_strconcat(dir, "/", cell_part, role ? "@" : "", role_part, ".json", NULL);
}

static char *path_of(const RouxGraph *graph, const RouxCell *cell, const RouxRole *role)
{
    g_autofree char *dir = roux_snapshot_dir(graph->flow, graph->notebook->path);
    return path_in(dir, cell, role);
}

static json_t *to_json(const RouxResult *result, const char *digest)
{
    json_t *saved = json_pack("{si so ss so* sO sO* sO* so*}", "format", ROUX_SNAPSHOT_FORMAT,
                              "saved_at", roux_instant_to_json(result->at_us), "digest", digest,
                              "sql", roux_json_text(result->sql), "statements", result->statements,
                              "chart", result->chart, "value", result->value, "printed",
                              roux_json_text(result->printed));
    if (result->rows) {
        const RouxBatch *batch = &result->rows->batch;
        size_t n_rows = result->chart ? batch->n_rows : ROUX_SHOWN_ROWS;
        json_object_set_new(saved, "has_more",
                            json_boolean(result->has_more || batch->n_rows > n_rows));
        roux_table_to_json(saved, batch, n_rows);
    }
    return saved;
}

void roux_snapshot_put(json_t *changes, RouxGraph *graph, const RouxCell *cell,
                       const RouxRole *role, const RouxResult *result)
{
    g_autofree char *path = path_of(graph, cell, role);
    json_object_set_new_nocheck(
        changes, path, result ? to_json(result, roux_cell_digest(graph, cell)) : json_null());
}

static void remove_files(json_t *changes, const char *dir, const char *suffix, GHashTable *spared)
{
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(dir, name, NULL);
        if (g_str_has_suffix(name, suffix) && !(spared && g_hash_table_contains(spared, path)))
            json_object_set_new_nocheck(changes, path, json_null());
    }
}

void roux_snapshot_sweep(json_t *changes, const RouxGraph *graph)
{
    const GPtrArray *cells = graph->notebook->cells, *roles = graph->flow->roles;
    g_autofree char *dir = roux_snapshot_dir(graph->flow, graph->notebook->path);
    g_autoptr(GHashTable) wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < cells->len; i++)
        for (size_t j = 0; j <= roles->len; j++)
            g_hash_table_add(
                wanted, path_in(dir, cells->pdata[i], j < roles->len ? roles->pdata[j] : NULL));
    remove_files(changes, dir, ".json", wanted);
}

void roux_snapshot_unstamp(json_t *changes, const RouxGraph *graph)
{
    g_autofree char *dir = roux_snapshot_dir(graph->flow, graph->notebook->path);
    remove_files(changes, dir, ROUX_STAMP_SUFFIX, NULL);
}

static RouxResult *from_json(const json_t *saved)
{
    const char *saved_at = roux_options_text(saved, "saved_at", "");
    RouxValue at;
    if (!json_is_object(json_object_get(saved, "statements")) ||
        !roux_time_parse(saved_at, strlen(saved_at), &at))
        return NULL;
    g_autoptr(RouxResult) result = roux_result_new();
    *result = (RouxResult){
        .rows = json_object_get(saved, "types") ? roux_table_from_json(saved, NULL) : NULL,
        .has_more = roux_options_boolean(saved, "has_more", false),
        .chart = json_incref(json_object_get(saved, "chart")),
        .value = json_incref(json_object_get(saved, "value")),
        .printed = g_strdup(roux_options_text(saved, "printed", NULL)),
        .statements = json_incref(json_object_get(saved, "statements")),
        .sql = g_strdup(roux_options_text(saved, "sql", NULL)),
        .at_us = at.i64,
    };
    bool is_whole =
        json_object_get(saved, "types") ? result->rows != NULL : result->chart || result->value;
    return is_whole ? g_steal_pointer(&result) : NULL;
}

static RouxResult *read_file(const char *path, char **digest, RouxError **err)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    if (!file) {
        roux_error_errno(err, "cannot read %s", path);
        return NULL;
    }
    g_autoptr(json_t) saved = json_loadb(g_mapped_file_get_contents(file),
                                         g_mapped_file_get_length(file), JSON_ALLOW_NUL, NULL);
    int64_t format = roux_options_integer(saved, "format", 0);
    if (format > ROUX_SNAPSHOT_FORMAT) {
        roux_error_set(err, ROUX_ERROR_REFUSED, "%s has format %ld, but this Roux knows only %d",
                       path, (long)format, ROUX_SNAPSHOT_FORMAT);
        roux_error_hint(err, "A later version of Roux wrote it. Upgrade this one.");
        return NULL;
    }
    RouxResult *result = from_json(saved);
    if (!result)
        roux_error_set(err, ROUX_ERROR_DATA, "%s is damaged", path);
    *digest = g_strdup(roux_options_text(saved, "digest", ""));
    return result;
}

static bool has_newer_input(RouxGraph *graph, const RouxCell *cell, const RouxResult *result)
{
    const GPtrArray *inputs = roux_graph_node(graph, cell)->inputs;
    for (size_t i = 0; i < inputs->len; i++) {
        g_autofree char *path = path_of(graph, ((const RouxNode *)inputs->pdata[i])->cell, NULL);
        g_autofree char *digest = NULL;
        g_autoptr(RouxResult) input = read_file(path, &digest, NULL);
        if (input && input->at_us > result->at_us)
            return true;
    }
    return false;
}

RouxResult *roux_snapshot_load(RouxGraph *graph, const RouxCell *cell, const RouxRole *role,
                               bool *is_outdated, RouxError **err)
{
    g_autofree char *path = path_of(graph, cell, role);
    g_autofree char *digest = NULL;
    RouxResult *result = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS) || errno != ENOENT)
        result = read_file(path, &digest, err);
    else
        roux_error_set(err, ROUX_ERROR_NOT_FOUND, "cell \"%s\" has no snapshot", cell->name);
    if (!result)
        roux_error_hint(err, "Run \"roux notebook run %s\" to make one.", graph->notebook->path);
    *is_outdated = g_strcmp0(digest, roux_cell_digest(graph, cell)) != 0 ||
                   (result && has_newer_input(graph, cell, result));
    return result;
}
