#include "connectors/files/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char wildcards[] = "*?[";

/* The bytes of the folders that come before the first `length` bytes end. */
static size_t folders_length(const char *path, size_t length)
{
    const char *slash = memrchr(path, '/', length);
    return slash ? (size_t)(slash + 1 - path) : 0;
}

RouxFileStamp roux_file_stamp(const struct stat *status)
{
    RouxFileStamp stamp;
    g_snprintf(stamp.text, sizeof stamp.text, "%jd %ju %jd.%09ld", (intmax_t)status->st_size,
               (uintmax_t)status->st_ino, (intmax_t)status->st_mtim.tv_sec,
               status->st_mtim.tv_nsec);
    return stamp;
}

RouxFile *roux_file_new(const char *base_dir, const char *name)
{
    RouxFile *file = g_new0(RouxFile, 1);
    file->fd = -1;
    bool is_relative = base_dir && !g_path_is_absolute(name);
    file->path = is_relative ? g_build_filename(base_dir, name, NULL) : g_strdup(name);
    file->shown = g_utf8_make_valid(name, -1);
    file->label = file->shown + folders_length(file->shown, strlen(file->shown));
    return file;
}

void roux_file_free(RouxFile *file)
{
    if (!file)
        return;
    if (file->fd >= 0)
        close(file->fd);
    g_free(file->path);
    g_free(file->shown);
    g_free(file);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp((*(RouxFile *const *)a)->path, (*(RouxFile *const *)b)->path);
}

/* A folder that cannot be listed might hold files that match. */
static int is_fatal(G_GNUC_UNUSED const char *path, int code)
{
    return code != ENOENT && code != ENOTDIR;
}

static bool add_matches(GPtrArray *files, const char *base_dir, const char *name, RouxError **err)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    size_t base_length = 0;
    if (base_dir && !g_path_is_absolute(name)) {
        for (const char *at = base_dir; *at; at++) {
            if (*at == '\\' || strchr(wildcards, *at))
                g_string_append_c(pattern, '\\');
            g_string_append_c(pattern, *at);
        }
        if (!g_str_has_suffix(base_dir, "/"))
            g_string_append_c(pattern, '/');
        base_length = strlen(base_dir) + !g_str_has_suffix(base_dir, "/");
    }
    g_string_append(pattern, name);

    glob_t found = {0};
    int status = glob(pattern->str, GLOB_MARK | GLOB_NOSORT, is_fatal, &found);
    size_t fixed_length = folders_length(name, strcspn(name, wildcards));
    for (size_t i = 0; status == 0 && i < found.gl_pathc; i++) {
        if (g_str_has_suffix(found.gl_pathv[i], "/"))
            continue;
        RouxFile *file = roux_file_new(base_dir, found.gl_pathv[i] + base_length);
        file->label = MIN(file->label, file->shown + fixed_length);
        g_ptr_array_add(files, file);
    }
    globfree(&found);
    if (status != 0 && status != GLOB_NOMATCH)
        return roux_error_set(err, ROUX_ERROR_IO, "cannot list the folders of \"%s\"", name);
    g_ptr_array_sort(files, compare_files);
    return files->len > 0 ||
           roux_error_set(err, ROUX_ERROR_NOT_FOUND, "no file matches \"%s\"", name);
}

static bool check_is_file(RouxFile *file, RouxError **err)
{
    struct stat status;
    if (stat(file->path, &status) != 0) {
        if (errno != ENOENT && errno != ENOTDIR)
            return roux_error_errno(err, "cannot read \"%s\"", file->shown);
        return roux_error_set(err, ROUX_ERROR_NOT_FOUND, "file \"%s\" does not exist", file->shown);
    }
    file->stamp = roux_file_stamp(&status);
    if (S_ISREG(status.st_mode))
        return true;
    roux_error_set(err, ROUX_ERROR_IO, "\"%s\" is not an ordinary file", file->shown);
    if (S_ISDIR(status.st_mode))
        return roux_error_hint(err, "To read the files in a folder, write a glob: folder/*.csv.");
    return roux_error_hint(err, "Typing may read a file twice, so save the stream to one first.");
}

GPtrArray *roux_files_match(const char *base_dir, const char *name, RouxError **err)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)roux_file_free);
    g_autoptr(RouxFile) literal = roux_file_new(base_dir, name);
    if (!strpbrk(name, wildcards) || g_file_test(literal->path, G_FILE_TEST_EXISTS))
        g_ptr_array_add(files, g_steal_pointer(&literal));
    else if (!add_matches(files, base_dir, name, err))
        return NULL;
    for (guint i = 0; i < files->len; i++) {
        if (!check_is_file(files->pdata[i], err))
            return NULL;
    }
    return g_steal_pointer(&files);
}

GPtrArray *roux_files_of_excerpt(const char *name, RouxExcerpt *excerpt, RouxError **err)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)roux_file_free);
    RouxFile *file = roux_file_new(NULL, name);
    g_ptr_array_add(files, file);
    file->excerpt = excerpt;
    return roux_file_pin(file, err) ? g_steal_pointer(&files) : NULL;
}

bool roux_file_pin(RouxFile *file, RouxError **err)
{
    struct stat status;
    file->fd = roux_file_open(file, err);
    if (file->fd >= 0 && fstat(file->fd, &status) == 0)
        file->stamp = roux_file_stamp(&status);
    return file->fd >= 0;
}

int roux_file_open(const RouxFile *file, RouxError **err)
{
    int fd = -1, held = file->excerpt ? file->excerpt->fd : file->fd;
    if (held < 0)
        fd = open(file->path, O_RDONLY | O_CLOEXEC);
    else if (lseek(held, 0, SEEK_SET) == 0)
        fd = fcntl(held, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        roux_error_errno(err, "cannot read \"%s\"", file->shown);
    return fd;
}

char *roux_companion_path(const char *path, const char *role)
{
    size_t length = folders_length(path, strlen(path));
    return g_strdup_printf("%.*s.roux-%s.%s", (int)length, path, role, path + length);
}

bool roux_sync(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0)
        close(fd);
    return synced;
}

bool roux_rename_durably(const char *from, const char *to)
{
    if (rename(from, to) != 0)
        return false;
    g_autofree char *dir = g_path_get_dirname(to);
    roux_sync(dir); /* the rename stands either way, and not every file system syncs folders */
    return true;
}
