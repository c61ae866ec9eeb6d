#include "udf/wasm/workshop.h"

#include <glib/gstdio.h>

#include "base/process.h"
#include "base/text.h"

enum { MAX_MESSAGE_BYTES = 4096 };

RouxWorkshop *roux_workshop_open(const RouxWasmTools *tools, RouxError **err)
{
    GError *error = NULL;
    char *dir = g_dir_make_tmp("roux-udf-XXXXXX", &error);
    if (!dir) {
        roux_error_take_glib(err, ROUX_ERROR_IO, error);
        return NULL;
    }
    return g_memdup2(&(RouxWorkshop){dir, tools->monitor, g_string_new(NULL)},
                     sizeof(RouxWorkshop));
}

void roux_workshop_close(RouxWorkshop *self)
{
    if (!self)
        return;
    g_autoptr(GDir) entries = g_dir_open(self->dir, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = roux_workshop_path(self, name);
        g_remove(path);
    }
    g_rmdir(self->dir);
    g_free(self->dir);
    g_string_free(self->messages, true);
    g_free(self);
}

char *roux_workshop_path(const RouxWorkshop *self, const char *name)
{
    return g_build_filename(self->dir, name, NULL);
}

bool roux_workshop_write(const RouxWorkshop *self, const char *name, const void *bytes,
                         gssize length, RouxError **err)
{
    g_autofree char *path = roux_workshop_path(self, name);
    GError *error = NULL;
    return g_file_set_contents(path, bytes, length, &error) ||
           roux_error_take_glib(err, ROUX_ERROR_IO, error);
}

GBytes *roux_workshop_read(const RouxWorkshop *self, const char *name, RouxError **err)
{
    g_autofree char *path = roux_workshop_path(self, name);
    char *content = NULL;
    size_t length = 0;
    GError *error = NULL;
    if (g_file_get_contents(path, &content, &length, &error))
        return g_bytes_new_take(content, length);
    roux_error_take_glib(err, ROUX_ERROR_IO, error);
    return NULL;
}

static bool may_go_on(const void *workshop, RouxError **err)
{
    return roux_monitor_check(((const RouxWorkshop *)workshop)->monitor, err);
}

static void keep_message(const void *workshop, const char *line)
{
    GString *messages = ((const RouxWorkshop *)workshop)->messages;
    if (messages->len >= MAX_MESSAGE_BYTES)
        return;
    if (messages->len)
        g_string_append_c(messages, '\n');
    roux_append_printable(messages, line, MIN(strlen(line), MAX_MESSAGE_BYTES));
}

bool roux_workshop_run(RouxWorkshop *self, const char *dir, const char *const *argv,
                       RouxError **err)
{
    /* So that a program that is stopped leaves nothing behind. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", self->dir, true);
    RouxProcess process = {
        .argv = argv,
        .dir = dir ? dir : self->dir,
        .environment = environment,
        .input_fd = -1,
        .output_fd = -1,
        .may_go_on = may_go_on,
        .on_line = keep_message,
        .data = self,
    };
    g_string_truncate(self->messages, 0);
    g_autoptr(RouxError) error = NULL;
    if (roux_process_run(&process, &error))
        return true;
    if (!roux_monitor_check(self->monitor, err))
        return false;
    RouxError *failure = NULL;
    g_autofree char *program = g_path_get_basename(argv[0]);
    roux_error_set(&failure, ROUX_ERROR_SCRIPT, "%s failed", program);
    failure->detail = g_strdup(self->messages->len ? self->messages->str : error->message);
    return roux_error_take(err, failure);
}

char *roux_find_tool(const char *program, const char *packages, RouxError **err)
{
    char *path = g_find_program_in_path(program);
    if (path)
        return path;
    roux_error_set(err, ROUX_ERROR_USAGE, "compiling it needs %s, which is not on PATH", program);
    roux_error_hint(err, "Install it; on Debian or Ubuntu: apt-get install %s", packages);
    return NULL;
}
