/* Opening a table for writing, and committing. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "eventstore/store/disk.h"
#include "eventstore/store/folder.h"
#include "eventstore/store/staging.h"
#include "eventstore/store/sweep.h"

/* Every reader goes through the commits since the snapshot, so they are kept few and short. */
enum { MAX_COMMITS = 128, MAX_COMMIT_BYTES = 128 * 1024 };

static void sweep(RouxEventWriter *writer)
{
    writer->next_sweep_us =
        roux_sweep(writer->folder) ? g_get_monotonic_time() + G_USEC_PER_SEC : 0;
}

/* The empty file tells a first load that was killed from a table that has lost its log. */
static bool start_table(RouxEventWriter *writer, RouxError **err)
{
    writer->contents = roux_contents_new();
    writer->log.has_snapshot = true;
    return roux_file_write(writer->new_log_path, "", 0, err);
}

static bool read_table(RouxEventWriter *writer, RouxError **err)
{
    writer->log_fd = open(writer->log_path, O_RDWR | O_CLOEXEC);
    if (writer->log_fd < 0 && errno != ENOENT) {
        roux_error_errno(err, "cannot write %s", writer->log_path);
        return false;
    }
    writer->contents = roux_log_read(writer->log_fd, writer->log_path, &writer->log, err);
    /* A writer lasts long, and a mapped log that was cut meanwhile would be SIGBUS. */
    for (size_t i = 0; writer->contents && i < writer->contents->blocks->len; i++) {
        RouxStoredBlock *block = writer->contents->blocks->pdata[i];
        g_autoptr(GBytes) mapped = g_steal_pointer(&block->bytes);
        if (mapped)
            block->bytes = g_bytes_new(g_bytes_get_data(mapped, NULL), g_bytes_get_size(mapped));
    }
    return writer->contents != NULL;
}

/* Past any that a log names or that is there, so that no number ever means two blocks. */
static uint64_t find_next_file(const RouxEventWriter *writer)
{
    uint64_t last = 0;
    g_autoptr(GArray) numbers = roux_folder_list_blocks(writer->folder);
    for (size_t i = 0; i < numbers->len; i++)
        last = MAX(last, g_array_index(numbers, uint64_t, i));
    for (size_t i = 0; i < writer->contents->blocks->len; i++)
        last = MAX(last, ((const RouxStoredBlock *)writer->contents->blocks->pdata[i])->file);
    return last + 1;
}

RouxEventWriter *roux_staging_open(const char *dir, const char *name, RouxMonitor *monitor,
                                   RouxError **err)
{
    g_autofree char *folder = roux_folder_path(dir, name, err);
    int lock_fd = folder ? roux_folder_lock(folder, monitor, err) : -1;
    if (lock_fd < 0)
        return NULL;
    g_autoptr(RouxEventWriter) writer = g_new(RouxEventWriter, 1);
    *writer = (RouxEventWriter){
        .name = g_strdup(name),
        .folder = g_strdup(folder),
        .log_path = g_build_filename(folder, ROUX_LOG_FILE, NULL),
        .new_log_path = g_build_filename(folder, ROUX_NEW_LOG_FILE, NULL),
        .monitor = monitor,
        .lock_fd = lock_fd,
        .log_fd = -1,
        .added = roux_contents_new(),
    };
    /* The last writer may have been killed before the log's new name reached the disk. */
    if (!(roux_folder_has_table(folder) ? read_table(writer, err) : start_table(writer, err)) ||
        !roux_file_sync(folder, err))
        return NULL;
    writer->needs_snapshot = !writer->log.is_whole;
    writer->first_unsynced_file = writer->next_file = find_next_file(writer);
    roux_staging_recount(writer);
    sweep(writer);
    if (writer->log_fd >= 0)
        unlink(writer->new_log_path);
    return g_steal_pointer(&writer);
}

RouxEventWriter *roux_event_writer_open(const char *dir, const char *name, RouxMonitor *monitor,
                                        RouxError **err)
{
    g_autoptr(RouxEventWriter) writer = roux_staging_open(dir, name, monitor, err);
    if (!writer)
        return NULL;
    const GPtrArray *damage = writer->contents->damage;
    if (!writer->log.has_snapshot) {
        roux_error_set(err, ROUX_ERROR_DATA, "%s", (const char *)damage->pdata[0]);
        roux_error_hint(err, ROUX_REPAIR_HINT, name);
        roux_error_wrap(err, "event table \"%s\" no longer knows what it has loaded", name);
        return NULL;
    }
    for (size_t i = 0; i < damage->len; i++)
        roux_monitor_notice(monitor, "%s", (const char *)damage->pdata[i]);
    return g_steal_pointer(&writer);
}

static void remove_leftovers(RouxEventWriter *writer)
{
    /* Sweeping leaves a damaged table alone, but what this writer staged is known to be spare. */
    if (writer->log.has_new_loss && !writer->has_failed) {
        for (uint64_t file = writer->first_unsynced_file; file < writer->next_file; file++) {
            g_autofree char *path = roux_folder_block_path(writer->folder, file);
            unlink(path);
        }
    }
    if (writer->next_file > writer->first_unsynced_file || writer->next_sweep_us ||
        writer->has_failed)
        roux_sweep(writer->folder);
    g_autoptr(GArray) blocks =
        roux_folder_has_table(writer->folder) ? NULL : roux_folder_list_blocks(writer->folder);
    if (!blocks || blocks->len == 0)
        unlink(writer->new_log_path);
    rmdir(writer->folder); /* which fails unless there never was a commit */
}

void roux_event_writer_close(RouxEventWriter *writer)
{
    if (!writer)
        return;
    if (writer->contents && roux_file_is_at(writer->lock_fd, writer->folder))
        remove_leftovers(writer);
    if (writer->log_fd >= 0)
        close(writer->log_fd);
    close(writer->lock_fd);
    roux_contents_free(writer->contents);
    roux_contents_free(writer->added);
    g_free(writer->name);
    g_free(writer->folder);
    g_free(writer->log_path);
    g_free(writer->new_log_path);
    g_free(writer);
}

bool roux_event_writer_is_wanted(const RouxEventWriter *writer)
{
    return roux_folder_is_wanted(writer->lock_fd);
}

RouxEventTable *roux_event_writer_table(RouxEventWriter *writer, RouxError **err)
{
    struct stat status = {0};
    if (writer->log_fd >= 0 && fstat(writer->log_fd, &status) != 0) {
        roux_error_errno(err, "cannot read %s", writer->log_path);
        return NULL;
    }
    RouxContents *copy = roux_contents_new();
    roux_contents_add_all(copy, writer->contents);
    return roux_event_table_new(writer->folder, writer->name, copy, -1, &status);
}

/* The new files among `blocks`, which must be on the disk before a record names them. */
static bool sync_files(RouxEventWriter *writer, const GPtrArray *blocks, RouxError **err)
{
    if (writer->first_unsynced_file == writer->next_file)
        return true;
    for (size_t i = 0; i < blocks->len; i++) {
        uint64_t file = ((const RouxStoredBlock *)blocks->pdata[i])->file;
        g_autofree char *path = file >= writer->first_unsynced_file
                                    ? roux_folder_block_path(writer->folder, file)
                                    : NULL;
        if (path && !roux_file_sync(path, err))
            return false;
    }
    return roux_file_sync(writer->folder, err);
}

static bool replace_log(RouxEventWriter *writer, RouxError **err)
{
    if (!roux_staging_merge(writer, err) || !sync_files(writer, writer->contents->blocks, err))
        return false;
    if (writer->log.has_new_loss &&
        !(roux_folder_set_aside(writer->folder, writer->log_path, true, err) &&
          roux_sweep_aside(writer->folder, writer->first_unsynced_file, err)))
        return false;
    if (writer->log_fd >= 0) {
        roux_sweep_retire(writer->folder, writer->log_fd);
        close(writer->log_fd);
    }
    writer->log_fd = open(writer->new_log_path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (writer->log_fd < 0)
        return roux_error_errno(err, "cannot write %s", writer->new_log_path);
    if (!roux_log_create(writer->log_fd, writer->new_log_path, writer->contents, &writer->log, err))
        return false;
    if (rename(writer->new_log_path, writer->log_path) != 0)
        return roux_error_errno(err, "cannot replace %s", writer->log_path);
    return roux_file_sync(writer->folder, err);
}

static bool append_to_log(RouxEventWriter *writer, RouxError **err)
{
    RouxContents *added = writer->added;
    if (added->blocks->len == 0 && json_object_size(added->state) == 0)
        return true;
    added->version = writer->contents->version;
    return sync_files(writer, added->blocks, err) &&
           roux_log_append(writer->log_fd, writer->log_path, added, &writer->log, err);
}

/* Only the members that differ, so that a commit that changes nothing writes nothing. */
void roux_event_writer_set_state(RouxEventWriter *writer, const json_t *state)
{
    g_autoptr(json_t) copy = json_deep_copy(state);
    const char *key;
    json_t *value;
    json_object_foreach (copy, key, value) {
        if (json_equal(json_object_get(writer->contents->state, key), value))
            continue;
        json_object_set(writer->contents->state, key, value);
        json_object_set(writer->added->state, key, value);
    }
}

bool roux_staging_replaces_log(const RouxEventWriter *writer)
{
    const RouxLog *log = &writer->log;
    struct stat status;
    bool is_as_written =
        stat(writer->log_path, &status) == 0 && (size_t)status.st_size == log->size;
    return !is_as_written || writer->needs_snapshot || roux_staging_is_crowded(writer) ||
           log->point.n_commits >= MAX_COMMITS ||
           log->commit_bytes > MAX_COMMIT_BYTES + log->snapshot_bytes;
}

bool roux_event_writer_commit(RouxEventWriter *writer, const json_t *state, RouxError **err)
{
    if (writer->has_failed)
        return roux_error_set(err, ROUX_ERROR_IO, "an earlier write to %s failed", writer->folder);
    if (!roux_file_is_at(writer->lock_fd, writer->folder))
        return roux_error_set(err, ROUX_ERROR_IO, "%s was removed while it was being written",
                              writer->folder);
    roux_event_writer_set_state(writer, state);
    bool is_replaced = roux_staging_replaces_log(writer);
    writer->has_failed = !(is_replaced ? replace_log(writer, err) : append_to_log(writer, err));
    if (writer->has_failed)
        return false;
    roux_contents_free(writer->added);
    writer->added = roux_contents_new();
    writer->needs_snapshot = false;
    writer->first_unsynced_file = writer->next_file;
    if (is_replaced || (writer->next_sweep_us && g_get_monotonic_time() >= writer->next_sweep_us))
        sweep(writer);
    return true;
}
