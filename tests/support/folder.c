#include "folder.h"

#include <string.h>

#include "base/options.h"
#include "connectors/files/files.h"

static void hear(void *notices, RouxSay kind, const char *text)
{
    g_assert_cmpint(kind, ==, ROUX_SAY_NOTICE);
    g_string_append_printf(notices, "%s\n", text);
}

static char *keep(Folder *folder, char *text)
{
    g_ptr_array_add(folder->texts, text);
    return text;
}

static void reconnect(Folder *folder)
{
    roux_conn_close(folder->conn);
    folder->conn =
        roux_conn_open(&roux_files_connector, &folder->settings, true, &folder->monitor, NULL);
}

Folder *folder_new(void)
{
    Folder *folder = g_new0(Folder, 1);
    folder->texts = g_ptr_array_new_with_free_func(g_free);
    folder->options = json_array();
    folder->notices = g_string_new(NULL);
    folder->monitor =
        (RouxMonitor){.interrupted = &folder->interrupted, .say = hear, .data = folder->notices};
    /* The folder's own name must never be taken for a glob. */
    folder->settings.url = "files:";
    folder->settings.base_dir = keep(folder, g_build_filename(scratch_dir(), "a [b]*", NULL));
    folder->settings.state_dir = folder_path(folder, ".roux");
    g_assert_cmpint(g_mkdir_with_parents(folder->settings.base_dir, 0700), ==, 0);
    reconnect(folder);
    return folder;
}

void folder_free(Folder *folder)
{
    roux_conn_close(folder->conn);
    g_string_free(folder->notices, TRUE);
    g_ptr_array_unref(folder->texts);
    json_decref(folder->options);
    g_free(folder);
}

const char *folder_path(Folder *folder, const char *name)
{
    return keep(folder, g_build_filename(folder->settings.base_dir, name, NULL));
}

const char *folder_get(Folder *folder, const char *name)
{
    char *content = NULL;
    g_assert_true(g_file_get_contents(folder_path(folder, name), &content, NULL, NULL));
    return keep(folder, content);
}

RouxPlace folder_place(Folder *folder, const char *name, const char *options)
{
    RouxPlace place = {.name = keep(folder, g_strdup(name))};
    if (!options)
        return place;
    json_t *parsed = json_loads(g_strdelimit(keep(folder, g_strdup(options)), "'", '"'), 0, NULL);
    g_assert_nonnull(parsed);
    json_array_append_new(folder->options, parsed);
    const char *culprit = NULL;
    RouxError *error = NULL;
    roux_options_check(parsed, roux_files_connector.dataset_options, NULL, &culprit, &error);
    assert_no_error(error);
    place.options = parsed;
    return place;
}

void folder_put(Folder *folder, const char *name, const char *bytes, gssize length)
{
    const char *path = folder_path(folder, name);
    g_assert_cmpint(g_mkdir_with_parents(keep(folder, g_path_get_dirname(path)), 0700), ==, 0);
    size_t n_bytes = length < 0 ? strlen(bytes) : (size_t)length;
    FILE *file = fopen(path, "w");
    g_assert_nonnull(file);
    g_assert_cmpuint(fwrite(bytes, 1, n_bytes, file), ==, n_bytes);
    g_assert_cmpint(fclose(file), ==, 0);
}

const char *folder_read(Folder *folder, const RouxReadRequest *request, RouxError **err)
{
    g_string_truncate(folder->notices, 0);
    reconnect(folder); /* a connection gives each notice once */
    for (folder->n_restarts = 0;; folder->n_restarts++) {
        g_autoptr(RouxError) error = NULL;
        char *rows = rows_to_text_take(roux_conn_read(folder->conn, request, &error), &error);
        if (rows)
            return keep(folder, rows);
        if (error->code != ROUX_ERROR_RESTART) {
            roux_error_take(err, g_steal_pointer(&error));
            return NULL;
        }
        g_assert_true(request->hopeful);
        g_assert_cmpint(folder->n_restarts, ==, 0);
    }
}

bool folder_write(Folder *folder, RouxPlace place, RouxReader *rows, const char *build_id,
                  RouxError **err)
{
    RouxStage stage = {0};
    RouxLedgerRow row = {.format = 1, .build_id = (char *)build_id, .record = "{}"};
    bool written =
        roux_conn_lock(folder->conn, &place, 1, err) &&
        roux_conn_stage(folder->conn, &(RouxStageRequest){place, .rows = rows}, &stage, err) &&
        roux_conn_publish(folder->conn, &place, &row, 1, err);
    roux_conn_unlock(folder->conn);
    roux_stage_clear(&stage);
    roux_reader_close(rows);
    return written;
}

static bool holds_each_line(const char *text, const char *lines)
{
    g_auto(GStrv) parts = g_strsplit(lines, "\n", -1);
    for (char **part = parts; *part; part++) {
        if (!strstr(text, *part))
            return false;
    }
    return true;
}

void assert_folder_reads(Folder *folder, const char *name, ReadCase expected)
{
    for (int hopeful = 0; hopeful <= 1; hopeful++) {
        RouxReadRequest request = {folder_place(folder, name, expected.options),
                                   .hopeful = hopeful};
        g_autoptr(RouxError) error = NULL;
        const char *rows = folder_read(folder, &request, &error);
        const char *said = error ? keep(folder, roux_error_format(error)) : folder->notices->str;
        if (g_strcmp0(rows, expected.rows) != 0 ||
            !(expected.said ? holds_each_line(said, expected.said) : !*said)) {
            g_test_fail();
            g_printerr("%.300s\n--- gave\n%.300s\n%s\n--- instead of\n%.300s\n%s\n\n",
                       expected.content ? expected.content : name, rows ? rows : "an error", said,
                       expected.rows ? expected.rows : "an error",
                       expected.said ? expected.said : "");
            return;
        }
    }
}

void assert_reads(const char *name, const ReadCase *cases, size_t n)
{
    g_autoptr(Folder) folder = folder_new();
    for (size_t i = 0; i < n; i++) {
        folder_put(folder, name, cases[i].content, -1);
        assert_folder_reads(folder, name, cases[i]);
    }
}
