#include "eventstore/store/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "eventstore/store/disk.h"
#include "eventstore/store/folder.h"

#define RETIRED_PREFIX ROUX_LOG_FILE ".old-"

/* Named by its inode, which no other file can have while the link lasts. */
bool roux_sweep_retire(const char *folder, int log_fd)
{
    struct stat status;
    if (fstat(log_fd, &status) != 0)
        return false;
    g_autofree char *path = g_build_filename(folder, ROUX_LOG_FILE, NULL);
    g_autofree char *retired =
        g_strdup_printf("%s/" RETIRED_PREFIX "%016" PRIx64, folder, (uint64_t)status.st_ino);
    return link(path, retired) == 0;
}

typedef struct {
    GHashTable *named; /* the numbers of the block files that some log names */
    bool is_certain;   /* no log that matters has a part that cannot be read */
    bool has_readers;
} Census;

static void count_log(Census *census, int fd, const char *path)
{
    RouxLog log;
    g_autoptr(RouxContents) contents = roux_log_read(fd, path, &log, NULL);
    census->is_certain = census->is_certain && contents && !log.has_new_loss;
    for (size_t i = 0; contents && i < contents->blocks->len; i++) {
        const RouxStoredBlock *block = contents->blocks->pdata[i];
        g_hash_table_add(census->named, GSIZE_TO_POINTER(block->file));
    }
}

/* Removes a replaced log, unless a reader holds it. */
static void count_retired(Census *census, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        census->is_certain = false;
        return;
    }
    if (flock(fd, LOCK_EX | LOCK_NB) == 0) {
        unlink(path);
    } else {
        census->has_readers = true;
        count_log(census, fd, path);
    }
    close(fd);
}

/* The paths of the block files that no log names. */
static GPtrArray *find_strays(const char *folder, uint64_t below, Census *census)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    *census = (Census){.named = named, .is_certain = true};
    g_autofree char *log_path = g_build_filename(folder, ROUX_LOG_FILE, NULL);
    int fd = open(log_path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        count_log(census, fd, log_path);
        close(fd);
    } else {
        census->is_certain = errno == ENOENT && !roux_folder_has_table(folder);
    }
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    census->is_certain = census->is_certain && dir;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path =
            g_str_has_prefix(name, RETIRED_PREFIX) ? g_build_filename(folder, name, NULL) : NULL;
        if (path)
            count_retired(census, path);
    }

    GPtrArray *strays = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) numbers = roux_folder_list_blocks(folder);
    for (size_t i = 0; i < numbers->len; i++) {
        uint64_t number = g_array_index(numbers, uint64_t, i);
        if (number < below && !g_hash_table_contains(named, GSIZE_TO_POINTER(number)))
            g_ptr_array_add(strays, roux_folder_block_path(folder, number));
    }
    census->named = NULL;
    return strays;
}

bool roux_sweep(const char *folder)
{
    Census census;
    g_autoptr(GPtrArray) strays = find_strays(folder, UINT64_MAX, &census);
    /* The log that no longer names them must be the one that a power cut would leave. */
    if (strays->len && census.is_certain && roux_file_sync(folder, NULL))
        for (size_t i = 0; i < strays->len; i++)
            unlink(strays->pdata[i]);
    return census.has_readers;
}

bool roux_sweep_aside(const char *folder, uint64_t below, RouxError **err)
{
    Census census;
    g_autoptr(GPtrArray) strays = find_strays(folder, below, &census);
    for (size_t i = 0; i < strays->len; i++)
        if (!roux_folder_set_aside(folder, strays->pdata[i], false, err))
            return false;
    return true;
}
