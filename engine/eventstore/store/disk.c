#include "eventstore/store/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool roux_file_write_at(int fd, const void *bytes, size_t size, size_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t n = pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (n < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(n, 0);
    }
    return true;
}

bool roux_file_write(const char *path, const void *bytes, size_t size, RouxError **err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool is_written = fd >= 0 && roux_file_write_at(fd, bytes, size, 0);
    if (is_written)
        sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    else
        roux_error_errno(err, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    return is_written;
}

bool roux_file_sync(const char *path, RouxError **err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    /* Some file systems cannot sync a folder. */
    bool is_synced = (fd >= 0 && (fsync(fd) == 0 || errno == EINVAL)) ||
                     roux_error_errno(err, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    return is_synced;
}

bool roux_file_replace(const char *path, const char *text, RouxError **err)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    remove(draft);
    return roux_file_write(draft, text, strlen(text), err) && roux_file_sync(draft, err) &&
           (rename(draft, path) == 0 || roux_error_errno(err, "cannot write %s", path)) &&
           roux_file_sync(folder, err);
}

typedef struct {
    void *bytes;
    size_t size;
} Mapping;

static void unmap(void *data)
{
    Mapping *mapping = data;
    munmap(mapping->bytes, mapping->size);
    g_free(mapping);
}

/* GMappedFile would map privately, and find the size for itself. */
GBytes *roux_file_map(int fd, size_t size)
{
    if (size == 0)
        return g_bytes_new_static("", 0);
    Mapping mapping = {mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0), size};
    if (mapping.bytes == MAP_FAILED)
        return NULL;
    return g_bytes_new_with_free_func(mapping.bytes, size, unmap,
                                      g_memdup2(&mapping, sizeof mapping));
}

bool roux_file_is_at(int fd, const char *path)
{
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && stat(path, &named) == 0 && opened.st_ino == named.st_ino &&
           opened.st_dev == named.st_dev;
}
