#include "eventstore/store/stored.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "eventstore/store/block_format.h"
#include "eventstore/store/disk.h"
#include "eventstore/store/folder.h"

RouxStoredBlock *roux_stored_new(RouxStoredBlock content)
{
    return g_atomic_rc_box_dup(sizeof content, &content);
}

RouxStoredBlock *roux_stored_ref(RouxStoredBlock *stored)
{
    return g_atomic_rc_box_acquire(stored);
}

static void stored_clear(void *data)
{
    RouxStoredBlock *stored = data;
    roux_block_free(stored->opened);
    g_clear_pointer(&stored->bytes, g_bytes_unref);
}

void roux_stored_unref(void *stored)
{
    g_atomic_rc_box_release_full(stored, stored_clear);
}

static bool is_sampled(const RouxBlock *block)
{
    RouxDatum one = roux_datum_i64(ROUX_DATUM_INTEGER, 1);
    size_t n;
    const RouxBlockColumn *rates = roux_block_field(block, ROUX_RATE_FIELD, &n);
    for (size_t i = 0; i < n; i++)
        if (roux_datum_compare(rates[i].min, one) || roux_datum_compare(rates[i].max, one))
            return true;
    return false;
}

RouxStoredBlock *roux_stored_from_bytes(GBytes *bytes, RouxError **err)
{
    RouxBlock *block = roux_block_open(bytes, err);
    if (!block)
        return NULL;
    size_t n;
    const RouxBlockColumn *time = roux_block_field(block, ROUX_TIME_FIELD, &n);
    /* A leaf is sent blocks that another process has made. */
    if (n != 1 || time->kind != ROUX_DATUM_TIME || time->n_values != block->n_rows) {
        roux_block_free(block);
        roux_error_set(err, ROUX_ERROR_DATA, "a block has an event without a time");
        return NULL;
    }
    return roux_stored_new((RouxStoredBlock){
        .info = {block->n_rows, time->min.i64, time->max.i64, is_sampled(block),
                 g_bytes_get_size(bytes)},
        .checksum = roux_block_inside(block)->checksum,
        .bytes = g_bytes_ref(bytes),
        .opened = block,
    });
}

RouxStoredBlock *roux_stored_from_draft(RouxDraft *draft, RouxError **err)
{
    g_autoptr(GBytes) bytes = roux_draft_encode(draft, err);
    return bytes ? roux_stored_from_bytes(bytes, err) : NULL;
}

static bool check_size(const RouxStoredBlock *stored, size_t size, RouxError **err)
{
    return size >= stored->info.n_bytes ||
           roux_error_set(err, ROUX_ERROR_DATA, "it has only %zu of its %zu bytes", size,
                          stored->info.n_bytes);
}

static GBytes *map_file(const RouxStoredBlock *stored, const char *path, RouxError **err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    GBytes *bytes = NULL;
    if (fd >= 0 && fstat(fd, &status) == 0)
        bytes = roux_file_map(fd, MIN((size_t)status.st_size, stored->info.n_bytes));
    if (!bytes && errno == ENOENT)
        roux_error_set(err, ROUX_ERROR_DATA, "its file is missing");
    else if (!bytes)
        roux_error_errno(err, "cannot read %s", path);
    if (fd >= 0)
        close(fd);
    return bytes;
}

static RouxBlock *open_anew(const RouxStoredBlock *stored, const char *path, RouxError **err)
{
    g_autoptr(GBytes) bytes = path ? map_file(stored, path, err) : g_bytes_ref(stored->bytes);
    if (!bytes || !check_size(stored, g_bytes_get_size(bytes), err))
        return NULL;
    RouxError *error = NULL;
    g_autoptr(RouxBlock) block = roux_block_open(bytes, &error);
    if (!block) {
        if (error->code == ROUX_ERROR_REFUSED && path) /* damage is named by whoever reports it */
            roux_error_wrap(&error, "block %s", path);
        roux_error_take(err, error);
        return NULL;
    }
    if (roux_block_inside(block)->checksum != stored->checksum ||
        block->n_rows != stored->info.n_rows) {
        roux_error_set(err, ROUX_ERROR_DATA, "it is not the block that was written there");
        return NULL;
    }
    return g_steal_pointer(&block);
}

const RouxBlock *roux_stored_open(RouxStoredBlock *stored, const char *folder, RouxError **err)
{
    g_autofree char *path = stored->file ? roux_folder_block_path(folder, stored->file) : NULL;
    RouxBlock *block = g_atomic_pointer_get(&stored->opened);
    if (block) {
        /* Reading past the end of a file that was cut since would be SIGBUS. */
        struct stat status;
        bool is_cut =
            path && stat(path, &status) == 0 && !check_size(stored, (size_t)status.st_size, err);
        return is_cut ? NULL : block;
    }
    if (!(block = open_anew(stored, path, err)))
        return NULL;
    if (!g_atomic_pointer_compare_and_exchange(&stored->opened, NULL, block))
        roux_block_free(block);
    return g_atomic_pointer_get(&stored->opened);
}

bool roux_stored_open_intact(RouxStoredBlock *stored, const char *folder, const RouxBlock **block,
                             RouxError **err)
{
    g_autoptr(RouxError) error = NULL;
    *block = roux_stored_open(stored, folder, &error);
    if (*block && roux_block_verify(*block, &error))
        return true;
    *block = NULL;
    if (error && error->code == ROUX_ERROR_DATA)
        return true;
    g_autofree char *name = roux_stored_name(stored, folder);
    roux_error_take(err, g_steal_pointer(&error));
    return roux_error_wrap(err, "cannot open block %s", name);
}

char *roux_stored_name(const RouxStoredBlock *stored, const char *folder)
{
    if (stored->file)
        return roux_folder_block_path(folder, stored->file);
    return g_strdup_printf("%s/" ROUX_LOG_FILE " at byte %" PRIu64, folder, stored->log_at);
}
