#include "eventstore/store/table.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/suggest.h"
#include "base/text.h"
#include "eventstore/store/disk.h"
#include "eventstore/store/folder.h"
#include "eventstore/store/log.h"

typedef struct {
    RouxEventTable table;
    RouxContents *contents;
    char *name, *folder, *log_path;
    RouxBlockInfo *infos;
    char version[17];
    int log_fd; /* its shared lock keeps writers from removing the blocks that it names */
    struct stat status;
} Table;

RouxEventTable *roux_event_table_new(const char *folder, const char *name, RouxContents *contents,
                                     int log_fd, const struct stat *status)
{
    Table *self = g_atomic_rc_box_new(Table);
    *self = (Table){
        .contents = contents,
        .name = g_strdup(name),
        .folder = g_strdup(folder),
        .log_path = g_build_filename(folder, ROUX_LOG_FILE, NULL),
        .infos = g_new(RouxBlockInfo, contents->blocks->len),
        .log_fd = log_fd,
        .status = *status,
    };
    size_t n_bytes = (size_t)status->st_size;
    for (size_t i = 0; i < contents->blocks->len; i++) {
        const RouxStoredBlock *block = contents->blocks->pdata[i];
        self->infos[i] = block->info;
        n_bytes += block->file ? block->info.n_bytes : 0;
    }
    g_snprintf(self->version, sizeof self->version, "%016" PRIx64, contents->version);
    g_ptr_array_add(contents->damage, NULL);
    self->table = (RouxEventTable){
        .name = self->name,
        .n_blocks = contents->blocks->len,
        .blocks = self->infos,
        .n_rows = contents->n_rows,
        .n_fields = contents->fields->len,
        .fields = (const RouxEventField *)contents->fields->data,
        .state = contents->state,
        .n_bytes = n_bytes,
        .version = self->version,
        .n_lost_rows = contents->n_lost_rows,
        .damage = (const char *const *)contents->damage->pdata,
    };
    return &self->table;
}

RouxEventTable *roux_event_table_prepend(const RouxEventTable *table, void *const *blocks, size_t n)
{
    const Table *self = (const Table *)table;
    RouxContents *contents = roux_contents_new();
    for (size_t i = 0; i < n; i++)
        roux_contents_add_block(contents, blocks[i]);
    roux_contents_add_all(contents, self->contents);
    g_ptr_array_remove(contents->damage, NULL);
    return roux_event_table_new(self->folder, self->name, contents,
                                fcntl(self->log_fd, F_DUPFD_CLOEXEC, 0), &self->status);
}

/* Once it is locked and still the log, no writer can have removed what it names. */
static int open_log(const char *path)
{
    for (;;) {
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return -1;
        if ((flock(fd, LOCK_SH) == 0 || errno != EINTR) && roux_file_is_at(fd, path))
            return fd;
        close(fd);
    }
}

static bool report_missing(const char *dir, const char *name, RouxError **err)
{
    g_auto(GStrv) names = roux_event_store_list(dir);
    roux_error_set(err, ROUX_ERROR_NOT_FOUND, "there is no event table \"%s\" in %s", name, dir);
    return names[0] &&
           roux_error_suggest(err, name, (const char *const *)names, g_strv_length(names));
}

RouxEventTable *roux_event_table_open(const char *dir, const char *name, RouxError **err)
{
    g_autofree char *folder = roux_folder_path(dir, name, NULL);
    if (!folder || !roux_folder_has_table(folder)) {
        report_missing(dir, name, err);
        return NULL;
    }
    g_autofree char *path = g_build_filename(folder, ROUX_LOG_FILE, NULL);
    int fd = open_log(path);
    if (fd < 0 && errno != ENOENT) {
        roux_error_errno(err, "cannot read %s", path);
        return NULL;
    }
    RouxLog log;
    g_autoptr(RouxContents) contents = roux_log_read(fd, path, &log, err);
    /* With no count of what is lost, no answer could state its coverage. */
    if (contents && (log.has_snapshot || contents->n_rows + contents->n_lost_rows > 0))
        return roux_event_table_new(folder, name, g_steal_pointer(&contents), fd, &log.status);
    if (contents) {
        roux_error_set(err, ROUX_ERROR_DATA, "%s", (const char *)contents->damage->pdata[0]);
        roux_error_hint(err, ROUX_REPAIR_HINT, name);
    }
    if (fd >= 0)
        close(fd);
    return NULL;
}

RouxEventTable *roux_event_table_ref(RouxEventTable *table)
{
    return g_atomic_rc_box_acquire(table);
}

static void table_clear(void *data)
{
    Table *self = data;
    if (self->table.remote)
        self->table.free_remote(self->table.remote);
    roux_contents_free(self->contents);
    if (self->log_fd >= 0)
        close(self->log_fd);
    g_free(self->name);
    g_free(self->folder);
    g_free(self->log_path);
    g_free(self->infos);
}

void roux_event_table_unref(RouxEventTable *table)
{
    if (table)
        g_atomic_rc_box_release_full(table, table_clear);
}

bool roux_event_table_is_current(const RouxEventTable *table)
{
    const Table *self = (const Table *)table;
    struct stat now;
    return stat(self->log_path, &now) == 0 && now.st_ino == self->status.st_ino &&
           now.st_dev == self->status.st_dev && now.st_size == self->status.st_size;
}

char **roux_event_store_list(const char *dir)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) listing = g_dir_open(dir, 0, NULL);
    for (const char *entry; listing && (entry = g_dir_read_name(listing));) {
        g_autofree char *name = g_uri_unescape_string(entry, NULL);
        g_autofree char *folder = name ? roux_folder_path(dir, name, NULL) : NULL;
        if (folder && g_str_equal(strrchr(folder, '/') + 1, entry) && roux_folder_has_table(folder))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    roux_sort_texts(names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

const RouxBlock *roux_event_table_block(const RouxEventTable *table, size_t index, RouxError **err)
{
    const Table *self = (const Table *)table;
    RouxStoredBlock *stored = self->contents->blocks->pdata[index];
    struct stat now;
    /* Reading past the end of a log that was cut since would be SIGBUS. */
    if (!stored->file && stored->log_at && self->log_fd >= 0 && fstat(self->log_fd, &now) == 0 &&
        (uint64_t)now.st_size < stored->log_at + stored->info.n_bytes) {
        roux_error_set(err, ROUX_ERROR_DATA, "the log is cut short");
        return NULL;
    }
    return roux_stored_open(stored, self->folder, err);
}

char *roux_event_table_block_name(const RouxEventTable *table, size_t index)
{
    const Table *self = (const Table *)table;
    return roux_stored_name(self->contents->blocks->pdata[index], self->folder);
}
