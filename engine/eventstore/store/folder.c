#include "eventstore/store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/monitor.h"
#include "base/text.h"
#include "eventstore/store/disk.h"

enum {
    MAX_FOLDER_NAME = 255,
    QUIET_WAIT_US = 1000000, /* an idle server lets go of a table well within it */
};

char *roux_folder_path(const char *dir, const char *name, RouxError **err)
{
    g_autofree char *escaped = g_uri_escape_string(name, NULL, true);
    g_autofree char *safe =
        escaped[0] == '.' ? g_strconcat("%2E", escaped + 1, NULL) : g_strdup(escaped);
    if (safe[0] && strlen(safe) <= MAX_FOLDER_NAME)
        return g_build_filename(dir, safe, NULL);
    g_autofree char *shown = roux_excerpt(name, strlen(name));
    roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" cannot name an event table", shown);
    roux_error_hint(err, "A name has 1 to %d bytes, and a space or a sign counts as three.",
                    MAX_FOLDER_NAME);
    return NULL;
}

/* Each new folder is synced into its parent, or a power cut could take the whole table. */
static bool make_folder(const char *path, RouxError **err)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    g_autofree char *parent = g_path_get_dirname(path);
    if (!g_str_equal(parent, path) && !make_folder(parent, err))
        return false;
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        return roux_error_errno(err, "cannot make %s", path);
    roux_file_sync(parent, NULL); /* which takes the right to read it */
    return true;
}

/* A writer shows that it waits by a lock of another kind, which shuts nobody out. */
static void show_waiting(int fd, bool is_waiting)
{
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = is_waiting ? F_RDLCK : F_UNLCK});
}

bool roux_folder_is_wanted(int fd)
{
    struct flock lock = {.l_type = F_WRLCK};
    return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* Those who wait look only now and then, so one that keeps coming back would always be first. */
static void give_way(int fd)
{
    for (int waited_ms = 0; waited_ms < 2 * ROUX_POLL_MS && roux_folder_is_wanted(fd); waited_ms++)
        g_usleep(1000);
}

static bool wait_for_lock(int fd, const char *folder, RouxMonitor *monitor, RouxError **err)
{
    give_way(fd);
    show_waiting(fd, true);
    int64_t quiet_until_us = g_get_monotonic_time() + QUIET_WAIT_US;
    for (int attempt = 0; flock(fd, LOCK_EX | LOCK_NB) != 0; attempt++) {
        if (errno != EWOULDBLOCK)
            return roux_error_errno(err, "cannot lock %s", folder);
        if (g_get_monotonic_time() >= quiet_until_us) {
            roux_monitor_notice(monitor, "waiting for another writer of %s", folder);
            quiet_until_us = INT64_MAX;
        }
        if (!roux_monitor_pause(monitor, attempt, err))
            return false;
    }
    show_waiting(fd, false);
    return true;
}

int roux_folder_lock(const char *folder, RouxMonitor *monitor, RouxError **err)
{
    /* A writer that gives up on a new table removes its folder, so it may take another try. */
    while (make_folder(folder, err)) {
        int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (fd < 0 && errno == ENOENT && !g_file_test(folder, G_FILE_TEST_IS_SYMLINK))
            continue;
        if (fd < 0) {
            roux_error_errno(err, "cannot open %s", folder);
            break;
        }
        bool is_locked = wait_for_lock(fd, folder, monitor, err);
        if (is_locked && roux_file_is_at(fd, folder))
            return fd;
        close(fd);
        if (!is_locked)
            break;
    }
    return -1;
}

char *roux_folder_block_path(const char *folder, uint64_t number)
{
    return g_strdup_printf("%s/%08" PRIu64 ".block", folder, number);
}

GArray *roux_folder_list_blocks(const char *folder)
{
    GArray *numbers = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        char *end;
        uint64_t number = g_ascii_strtoull(name, &end, 10);
        if (number > 0 && number < INT64_MAX && g_str_equal(end, ".block"))
            g_array_append_val(numbers, number);
    }
    return numbers;
}

/* Or may have: if it cannot be told, opening it will say why. */
static bool has_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return access(path, F_OK) == 0 || errno == EACCES;
}

bool roux_folder_has_table(const char *folder)
{
    if (has_file(folder, ROUX_LOG_FILE))
        return true;
    if (has_file(folder, ROUX_NEW_LOG_FILE))
        return false;
    /* A first commit may be under way, so both names are looked at again after the blocks. */
    g_autoptr(GArray) blocks = roux_folder_list_blocks(folder);
    return (blocks->len > 0 && !has_file(folder, ROUX_NEW_LOG_FILE)) ||
           has_file(folder, ROUX_LOG_FILE);
}

static bool copy_file(const char *from, const char *to, RouxError **err)
{
    g_autofree char *bytes = NULL;
    gsize size;
    GError *error = NULL;
    if (!g_file_get_contents(from, &bytes, &size, &error))
        return roux_error_take_glib(err, ROUX_ERROR_IO, error);
    return roux_file_write(to, bytes, size, err) && roux_file_sync(to, err);
}

bool roux_folder_set_aside(const char *folder, const char *path, bool is_kept, RouxError **err)
{
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return true;
    g_autofree char *aside = g_build_filename(folder, ROUX_ASIDE_FOLDER, NULL);
    if (!make_folder(aside, err))
        return false;
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *to = g_build_filename(aside, name, NULL);
    for (int n = 2; access(to, F_OK) == 0; n++) {
        g_free(to);
        to = g_strdup_printf("%s/%s.%d", aside, name, n);
    }
    if (is_kept)
        return copy_file(path, to, err) && roux_file_sync(aside, err);
    return rename(path, to) == 0 || roux_error_errno(err, "cannot move %s to %s", path, to);
}
