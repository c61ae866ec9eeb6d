#include "connectors/files/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/type.h"
#include "connectors/files/ledger.h"
#include "connectors/files/write.h"

RouxOutput *roux_output_new(const char *base_dir, const char *name, RouxError **err)
{
    if (strpbrk(name, "*?")) {
        roux_error_set(err, ROUX_ERROR_USAGE, "cannot write to the glob \"%s\"", name);
        roux_error_hint(err, "An output is one file.");
        return NULL;
    }
    g_autoptr(RouxFile) file = roux_file_new(base_dir, name);
    g_autofree char *dir = g_path_get_dirname(file->path);
    if (g_mkdir_with_parents(dir, 0777) != 0) {
        roux_error_errno(err, "cannot make the folder of \"%s\"", file->shown);
        return NULL;
    }
    RouxOutput *output = g_new(RouxOutput, 1);
    *output = (RouxOutput){.name = g_strdup(name),
                           .stage_name = roux_companion_path(name, ROUX_STAGE_ROLE),
                           .lock_path = roux_companion_path(file->path, "lock"),
                           .lock_fd = -1};
    output->file = g_steal_pointer(&file);
    output->stage = roux_file_new(base_dir, output->stage_name);
    return output;
}

static void unlock(RouxOutput *output)
{
    if (output->lock_fd < 0)
        return;
    unlink(output->stage->path);
    unlink(output->lock_path);
    close(output->lock_fd);
}

void roux_output_free(RouxOutput *output)
{
    if (!output)
        return;
    unlock(output);
    roux_file_free(output->file);
    roux_file_free(output->stage);
    g_free(output->name);
    g_free(output->stage_name);
    g_free(output->lock_path);
    g_free(output);
}

bool roux_output_try_lock(RouxOutput *output, RouxError **err)
{
    int fd = open(output->lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return roux_error_errno(err, "cannot write \"%s\"", output->file->shown);
    if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        bool is_busy = errno == EWOULDBLOCK ||
                       roux_error_errno(err, "cannot lock \"%s\"", output->file->shown);
        close(fd);
        return is_busy;
    }
    /* The last holder removes the lock file, and a lock on a removed file keeps no one out. */
    struct stat held;
    struct stat named;
    if (fstat(fd, &held) == 0 && stat(output->lock_path, &named) == 0 &&
        held.st_ino == named.st_ino)
        output->lock_fd = fd;
    else
        close(fd);
    return true;
}

/* A file that someone has made private stays so, from its first byte. */
static void keep_permissions(const RouxOutput *output)
{
    struct stat status;
    if (stat(output->file->path, &status) == 0)
        chmod(output->stage->path, status.st_mode & ACCESSPERMS);
}

static bool check_indexes(const RouxStageRequest *request, RouxError **err)
{
    if (request->n_indexes == 0)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "the file \"%s\" cannot have indexes",
                   request->place.name);
    return roux_error_hint(err, "Leave the indexes option out, or write to a table.");
}

bool roux_output_stage(RouxOutput *output, const RouxStageRequest *request,
                       const RouxMonitor *monitor, RouxStage *stage, RouxError **err)
{
    g_assert(output->lock_fd >= 0 && request->rows);
    output->is_staged = false;
    const char *shown = output->file->shown;
    g_autoptr(RouxFileSettings) settings =
        roux_file_settings_new(request->place.options, shown, err);
    if (!settings || !check_indexes(request, err))
        return false;
    g_autoptr(RouxSchema) schema = roux_schema_declare(request->rows->schema, settings->types, err);
    if (!schema || !roux_schema_check_distinct(schema, err))
        return false;
    g_autoptr(RouxSink) sink = roux_sink_open(output->stage->path, shown, settings->encoding, err);
    if (!sink)
        return false;
    keep_permissions(output);
    int64_t n_rows = 0;
    if (!roux_write_rows(sink, settings, schema, request->rows, monitor, &n_rows, err) ||
        !roux_sink_finish(sink, err))
        return false;
    output->is_staged = true;
    *stage = (RouxStage){g_steal_pointer(&schema), n_rows, g_strdup(output->stage_name)};
    return true;
}

bool roux_output_prepare(RouxOutput *output, const RouxLedgerRow *row, const RouxMonitor *monitor,
                         RouxError **err)
{
    g_assert(output->is_staged);
    if (!roux_sync(output->stage->path))
        return roux_error_errno(err, "cannot write \"%s\"", output->file->shown);
    return roux_file_ledger_add(output->file, output->stage, row, monitor, err);
}

bool roux_output_replace(RouxOutput *output, RouxError **err)
{
    output->is_staged = false;
    return roux_rename_durably(output->stage->path, output->file->path) ||
           roux_error_errno(err, "cannot replace \"%s\"", output->file->shown);
}
