#include "build/history.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/number.h"

struct RouxRunFile {
    char *path;
    int fd;
};

bool roux_history_check_format(const char *state_dir, RouxError **err)
{
    g_autofree char *path = g_build_filename(state_dir, "format", NULL);
    g_autofree char *text = NULL;
    int64_t format =
        g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoll(text, NULL, 10) : 0;
    if (format <= ROUX_STATE_FORMAT)
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED,
                   ".roux/ is in format %" PRId64 ", which is newer than this Roux's (%d)", format,
                   ROUX_STATE_FORMAT);
    return roux_error_hint(err, "Upgrade Roux.");
}

/* Whole or not at all, but not worth waiting for the disk. */
static bool write_file(const char *path, const char *text, RouxError **err)
{
    g_autofree char *partial = g_strdup_printf("%s.%d", path, getpid());
    GError *error = NULL;
    if (!g_file_set_contents_full(partial, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, &error)) {
        unlink(partial);
        return roux_error_take_glib(err, ROUX_ERROR_IO, error);
    }
    return rename(partial, path) == 0 || roux_error_errno(err, "cannot write %s", path);
}

static bool prepare_folder(const char *state_dir, const char *runs_dir, RouxError **err)
{
    g_autofree char *format_path = g_build_filename(state_dir, "format", NULL);
    g_autofree char *format = g_strdup_printf("%d\n", ROUX_STATE_FORMAT);
    if (g_mkdir_with_parents(runs_dir, 0777) != 0) {
        roux_error_errno(err, "cannot make %s", runs_dir);
        return roux_error_hint(err, "Roux keeps its history in .roux/, beside flow.lua. That may "
                                    "be a link to a folder that it can write.");
    }
    return access(format_path, F_OK) == 0 || write_file(format_path, format, err);
}

static int newest_first(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x < y) - (x > y);
}

static char *runs_dir_of(const char *state_dir)
{
    return g_build_filename(state_dir, "runs", NULL);
}

GArray *roux_history_list(const char *state_dir)
{
    g_autofree char *runs_dir = runs_dir_of(state_dir);
    GArray *runs = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GDir) dir = g_dir_open(runs_dir, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        int64_t run;
        if (g_str_has_suffix(name, ".json") && roux_integer_parse(name, strcspn(name, "."), &run))
            g_array_append_val(runs, run);
    }
    g_array_sort(runs, newest_first);
    return runs;
}

char *roux_history_path(const char *state_dir, int64_t run, RouxRunPart part)
{
    static const char *const endings[] = {"json", "jsonl", "cancel"};
    return g_strdup_printf("%s/runs/%06" PRId64 ".%s", state_dir, run, endings[part]);
}

int64_t roux_history_last(const char *state_dir)
{
    g_autoptr(GArray) runs = roux_history_list(state_dir);
    return runs->len ? g_array_index(runs, int64_t, 0) : 0;
}

static void remove_companions(const char *state_dir, int64_t run)
{
    g_autofree char *journal = roux_history_path(state_dir, run, ROUX_RUN_JOURNAL);
    g_autofree char *cancel = roux_history_path(state_dir, run, ROUX_RUN_CANCEL);
    unlink(journal);
    unlink(cancel);
}

/* An empty, locked file under the next number. */
static RouxRunFile *create_run(const char *state_dir, int64_t *run, RouxError **err)
{
    g_autofree char *runs_dir = runs_dir_of(state_dir);
    if (!roux_history_check_format(state_dir, err) || !prepare_folder(state_dir, runs_dir, err))
        return NULL;
    g_autoptr(RouxRunFile) file = g_new0(RouxRunFile, 1);
    int64_t number = roux_history_last(state_dir);
    do {
        g_free(file->path);
        file->path = roux_history_path(state_dir, ++number, ROUX_RUN_REPORT);
        file->fd = open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    } while (file->fd < 0 && errno == EEXIST);
    if (file->fd < 0 || flock(file->fd, LOCK_EX) != 0) {
        roux_error_errno(err, "cannot write %s", file->path);
        return NULL;
    }
    remove_companions(state_dir, number); /* of a run whose report was removed by hand */
    *run = number;
    return g_steal_pointer(&file);
}

static bool is_running(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_held = flock(fd, LOCK_SH | LOCK_NB) != 0;
    close(fd);
    return is_held;
}

/* Age is by the real clock, so that a build with its clock set ahead erases nothing. The newest
 * run stays, so that no number is used twice. */
static void prune(const char *state_dir, double keep_seconds)
{
    g_autoptr(GArray) runs = roux_history_list(state_dir);
    for (size_t i = runs->len; i-- > 1;) {
        int64_t run = g_array_index(runs, int64_t, i);
        g_autofree char *path = roux_history_path(state_dir, run, ROUX_RUN_REPORT);
        struct stat status;
        if (stat(path, &status) == 0 && difftime(time(NULL), status.st_mtime) <= keep_seconds)
            return;
        if (is_running(path))
            continue;
        remove_companions(state_dir, run);
        unlink(path);
    }
}

RouxRunFile *roux_history_begin(const RouxFlow *flow, RouxReport *report, RouxError **err)
{
    g_autoptr(RouxRunFile) file = create_run(flow->state_dir, &report->run, err);
    if (!file)
        return NULL;
    prune(flow->state_dir, flow->history_seconds);
    g_autoptr(json_t) json = roux_report_to_json(report);
    json_object_set_new(json, "status", json_string("running"));
    json_object_set_new(json, "seconds", json_null());
    g_autofree char *text = json_dumps(json, JSON_COMPACT);
    if (write(file->fd, text, strlen(text)) >= 0)
        return g_steal_pointer(&file);
    roux_error_errno(err, "cannot write %s", file->path);
    return NULL;
}

static bool write_report(const char *path, const json_t *report, RouxError **err)
{
    g_autofree char *text = json_dumps(report, JSON_COMPACT | JSON_REAL_PRECISION(15));
    return write_file(path, text, err);
}

bool roux_history_end(RouxRunFile *file, const RouxReport *report, RouxError **err)
{
    g_autoptr(json_t) json = roux_report_to_json(report);
    return write_report(file->path, json, err);
}

bool roux_history_save(const char *state_dir, json_t *report, RouxError **err)
{
    int64_t run = roux_options_integer(report, "run", 0);
    g_autoptr(RouxRunFile) file = run ? NULL : create_run(state_dir, &run, err);
    if (!run && !file)
        return false;
    json_object_set_new(report, "run", json_integer(run));
    g_autofree char *path = roux_history_path(state_dir, run, ROUX_RUN_REPORT);
    return write_report(path, report, err);
}

void roux_run_file_close(RouxRunFile *file)
{
    if (!file)
        return;
    if (file->fd >= 0)
        close(file->fd);
    g_free(file->path);
    g_free(file);
}

json_t *roux_history_report(const char *state_dir, int64_t run)
{
    g_autofree char *path = roux_history_path(state_dir, run, ROUX_RUN_REPORT);
    bool is_held = is_running(path);
    json_t *report = json_load_file(path, 0, NULL);
    if (!is_held && g_str_equal(roux_options_text(report, "status", ""), "running"))
        json_object_update_new(report, json_pack("{ss ss}", "status", "interrupted", "error",
                                                 "the build was killed, or its machine stopped"));
    return report;
}

json_t *roux_history_read(const char *state_dir, int64_t only, size_t limit, RouxError **err)
{
    if (!roux_history_check_format(state_dir, err))
        return NULL;
    g_autoptr(GArray) runs = roux_history_list(state_dir);
    json_t *reports = json_array();
    for (size_t i = 0; i < runs->len && (!limit || json_array_size(reports) < limit); i++) {
        int64_t run = g_array_index(runs, int64_t, i);
        if (!only || run == only)
            json_array_append_new(reports, roux_history_report(state_dir, run));
    }
    return reports;
}

json_t *roux_history_find(const char *state_dir, int64_t after, const char *trigger)
{
    g_autoptr(GArray) runs = roux_history_list(state_dir);
    for (size_t i = 0; i < runs->len && g_array_index(runs, int64_t, i) > after; i++) {
        g_autoptr(json_t) report = roux_history_report(state_dir, g_array_index(runs, int64_t, i));
        if (g_str_equal(roux_options_text(report, "trigger", ""), trigger))
            return g_steal_pointer(&report);
    }
    return NULL;
}

/* Its report was last written when it began. */
double roux_history_running_seconds(const char *state_dir, int64_t run)
{
    g_autofree char *path = roux_history_path(state_dir, run, ROUX_RUN_REPORT);
    struct stat status;
    if (stat(path, &status) != 0 || !is_running(path))
        return -1;
    int64_t start_us = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
    return (double)MAX(g_get_real_time() - start_us, 0) / G_USEC_PER_SEC;
}

bool roux_history_cancel(const char *state_dir, int64_t run, const char *asker, RouxError **err)
{
    g_autofree char *path = roux_history_path(state_dir, run, ROUX_RUN_CANCEL);
    return write_file(path, asker, err);
}

char *roux_history_canceller(const char *state_dir, int64_t run)
{
    g_autofree char *path = roux_history_path(state_dir, run, ROUX_RUN_CANCEL);
    char *asker = NULL;
    return g_file_get_contents(path, &asker, NULL, NULL) ? g_strstrip(asker) : NULL;
}
