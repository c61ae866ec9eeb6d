#include "connectors/files/files.h"

#include <string.h>

#include "base/monitor.h"
#include "connectors/files/conn.h"
#include "connectors/files/ledger.h"
#include "connectors/files/output.h"
#include "connectors/files/survey.h"
#include "connectors/files/version.h"

static RouxConn *files_open(const RouxConnSettings *settings, G_GNUC_UNUSED bool create,
                            G_GNUC_UNUSED RouxMonitor *monitor, G_GNUC_UNUSED RouxError **err)
{
    RouxFilesConn *self = g_new0(RouxFilesConn, 1);
    self->conn.server = "files";
    self->conn.guarantees = (RouxGuarantees){.whole_swap = true};
    self->settings = settings;
    self->surveys =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)roux_survey_unref);
    self->notices = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->outputs = g_ptr_array_new_with_free_func((GDestroyNotify)roux_output_free);
    return &self->conn;
}

static void files_close(RouxConn *conn)
{
    RouxFilesConn *self = (RouxFilesConn *)conn;
    g_hash_table_unref(self->surveys);
    g_hash_table_unref(self->notices);
    g_ptr_array_unref(self->outputs);
    g_free(self);
}

static bool files_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n,
                              RouxLedgerRow *rows, RouxError **err)
{
    const RouxFilesConn *self = (RouxFilesConn *)conn;
    for (size_t i = 0; i < n; i++) {
        g_autoptr(RouxFile) file = roux_file_new(self->settings->base_dir, places[i].name);
        if (!roux_file_ledger_read(file, conn->monitor, &rows[i], err))
            return false;
    }
    return true;
}

static void files_unlock(RouxConn *conn)
{
    g_ptr_array_set_size(((RouxFilesConn *)conn)->outputs, 0);
}

/* A second lock on one file would wait for the first for ever. */
static bool check_distinct(const GPtrArray *outputs, RouxError **err)
{
    const RouxOutput *last = outputs->pdata[outputs->len - 1];
    struct stat wanted;
    struct stat held;
    for (guint i = 0; i + 1 < outputs->len && stat(last->lock_path, &wanted) == 0; i++) {
        const RouxOutput *output = outputs->pdata[i];
        if (fstat(output->lock_fd, &held) == 0 && held.st_ino == wanted.st_ino &&
            held.st_dev == wanted.st_dev) {
            return roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" and \"%s\" are the same file",
                                  output->name, last->name);
        }
    }
    return true;
}

/* Takes all the locks or none, so that two builds cannot wait for each other. */
static bool try_lock(RouxFilesConn *self, const RouxPlace *places, size_t n, RouxError **err)
{
    for (size_t i = 0; i < n; i++) {
        RouxOutput *output = roux_output_new(self->settings->base_dir, places[i].name, err);
        if (output)
            g_ptr_array_add(self->outputs, output);
        bool tried =
            output && check_distinct(self->outputs, err) && roux_output_try_lock(output, err);
        if (!tried || output->lock_fd < 0) {
            files_unlock(&self->conn);
            return tried;
        }
    }
    return true;
}

static bool files_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err)
{
    RouxFilesConn *self = (RouxFilesConn *)conn;
    g_assert(self->outputs->len == 0);
    if (self->settings->read_only)
        return roux_error_set(err, ROUX_ERROR_REFUSED, "the connection is read-only");
    for (int attempt = 0; try_lock(self, places, n, err); attempt++) {
        if (self->outputs->len == n)
            return true;
        if (!roux_monitor_pause(conn->monitor, attempt, err))
            break;
    }
    return false;
}

static RouxOutput *locked_output(const RouxConn *conn, const RouxPlace *place)
{
    const GPtrArray *outputs = ((const RouxFilesConn *)conn)->outputs;
    for (guint i = 0; i < outputs->len; i++) {
        RouxOutput *output = outputs->pdata[i];
        if (strcmp(output->name, place->name) == 0)
            return output;
    }
    g_assert_not_reached();
}

static bool files_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *stage,
                        RouxError **err)
{
    return roux_output_stage(locked_output(conn, &request->place), request, conn->monitor, stage,
                             err);
}

/* All that can run out of room or be refused comes before the first rename. */
static bool files_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows,
                          size_t n, RouxError **err)
{
    for (size_t i = 0; i < n; i++) {
        if (!roux_output_prepare(locked_output(conn, &places[i]), &rows[i], conn->monitor, err))
            return false;
    }
    for (size_t i = 0; i < n; i++) {
        if (!roux_output_replace(locked_output(conn, &places[i]), err))
            return false;
    }
    return true;
}

const RouxConnector roux_files_connector = {
    .struct_size = sizeof(RouxConnector),
    .name = "files",
    .url_prefixes = (const char *const[]){"files:", NULL},
    .dataset_options = roux_file_options,
    .open = files_open,
    .close = files_close,
    .read_ledger = files_read_ledger,
    .lock = files_lock,
    .stage = files_stage,
    .publish = files_publish,
    .unlock = files_unlock,
    .parts = roux_files_parts,
    .read = roux_files_read,
    .version = roux_files_version,
    .types_and_traces = true,
};
