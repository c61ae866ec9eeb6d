#include "connectors/files/version.h"

#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/hash.h"
#include "connectors/files/conn.h"

enum {
    CACHE_FORMAT = 1,
    HASH_DIGITS = 32,
    CHUNK_BYTES = 256 << 10,
    FINE_TICK_US = 50000,
    COARSE_TICK_US = 2 * G_USEC_PER_SEC,
};

static bool hash_stream(int fd, XXH3_state_t *state, const RouxFile *file,
                        const RouxMonitor *monitor, RouxError **err)
{
    g_autofree char *chunk = g_malloc(CHUNK_BYTES);
    ssize_t length = 0;
    while ((length = read(fd, chunk, CHUNK_BYTES)) > 0) {
        XXH3_128bits_update(state, chunk, (size_t)length);
        if (!roux_monitor_check(monitor, err))
            return false;
    }
    return length == 0 || roux_error_errno(err, "cannot read \"%s\"", file->shown);
}

char *roux_file_hash(const RouxFile *file, const RouxMonitor *monitor, RouxError **err)
{
    int fd = roux_file_open(file, err);
    if (fd < 0)
        return NULL;
    XXH3_state_t *state = XXH3_createState();
    XXH3_128bits_reset(state);
    bool hashed = hash_stream(fd, state, file, monitor, err);
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    XXH3_freeState(state);
    close(fd);
    return hashed ? g_strdup_printf("%016jx%016jx", (uintmax_t)hash.high64, (uintmax_t)hash.low64)
                  : NULL;
}

/* Whether the clock has moved on since the file last changed, so that another change would show. */
static bool is_at_rest(const struct stat *status)
{
    int64_t changed_us = status->st_ctim.tv_sec * G_USEC_PER_SEC + status->st_ctim.tv_nsec / 1000;
    return g_get_real_time() - changed_us >
           (status->st_ctim.tv_nsec ? FINE_TICK_US : COARSE_TICK_US);
}

/* A cache entry is a file that holds a format number, the stamp, the time of the last change of any
 * kind (which cannot be set back), and the hash. One that is missing, torn or of another format is
 * a miss, and one that cannot be written only costs time. */
static char *cached_hash(const RouxFilesConn *conn, const RouxFile *file, RouxError **err)
{
    struct stat status;
    if (!conn->settings->state_dir || stat(file->path, &status) != 0)
        return roux_file_hash(file, conn->conn.monitor, err);
    g_autofree char *dir = g_build_filename(conn->settings->state_dir, "hashes", NULL);
    g_autofree char *name = roux_hash(file->path, strlen(file->path));
    g_autofree char *entry_path = g_build_filename(dir, name, NULL);
    g_autofree char *prefix =
        g_strdup_printf("%d %s %jd.%09ld ", CACHE_FORMAT, roux_file_stamp(&status).text,
                        (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    g_autofree char *entry = NULL;
    if (g_file_get_contents(entry_path, &entry, NULL, NULL) && g_str_has_prefix(entry, prefix) &&
        strlen(entry) == strlen(prefix) + HASH_DIGITS)
        return g_strdup(entry + strlen(prefix));

    bool may_cache = is_at_rest(&status);
    char *hash = roux_file_hash(file, conn->conn.monitor, err);
    if (hash && may_cache && g_mkdir_with_parents(dir, 0777) == 0) {
        g_autofree char *new_entry = g_strconcat(prefix, hash, NULL);
        g_file_set_contents_full(entry_path, new_entry, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                 0666, NULL);
    }
    return hash;
}

char *roux_files_version(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    const RouxFilesConn *files_conn = (RouxFilesConn *)conn;
    g_autoptr(GPtrArray) files = roux_files_match(files_conn->settings->base_dir, place->name, err);
    if (!files)
        return NULL;
    g_autoptr(GString) listing = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        const RouxFile *file = files->pdata[i];
        g_autofree char *hash = cached_hash(files_conn, file, err);
        if (!hash)
            return NULL;
        g_string_append_printf(listing, "%s %s\n", hash, file->label);
    }
    return roux_hash(listing->str, listing->len);
}

json_t *roux_files_parts(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    const RouxFilesConn *files_conn = (RouxFilesConn *)conn;
    g_autoptr(GPtrArray) files = roux_files_match(files_conn->settings->base_dir, place->name, err);
    g_autoptr(json_t) parts = files ? json_object() : NULL;
    for (guint i = 0; files && i < files->len; i++) {
        const RouxFile *file = files->pdata[i];
        if (g_str_equal(file->shown, place->name))
            break; /* it is no glob */
        g_autofree char *hash = cached_hash(files_conn, file, err);
        if (!hash)
            return NULL;
        if (json_object_set_new(parts, file->label, json_string(hash)) != 0) {
            roux_error_set(err, ROUX_ERROR_DATA, "the name of file \"%s\" is not UTF-8",
                           file->shown);
            return NULL;
        }
    }
    return g_steal_pointer(&parts);
}
