#include "server/api/notebook_file.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/text.h"

enum { MAX_FILE_MB = 8, MAX_LISTED = 1000, MAX_SEARCHED = 50000 };

static bool is_open_to_requests(const char *name)
{
    return *name && *name != '.' && !g_str_equal(name, "node_modules") &&
           g_regex_match_simple("^[^[:cntrl:]\\\\]+\\z", name, 0, 0);
}

static char *locate(const char *dir, const char *path, RouxError **err)
{
    g_auto(GStrv) names = g_strsplit(path, "/", -1);
    g_autoptr(GString) full_path = g_string_new(dir);
    bool is_allowed = g_str_has_suffix(path, ".md");
    for (char **name = names; is_allowed && *name; name++) {
        g_string_append_printf(full_path, "/%s", *name);
        is_allowed =
            is_open_to_requests(*name) && !g_file_test(full_path->str, G_FILE_TEST_IS_SYMLINK);
    }
    if (is_allowed)
        return g_strdup(full_path->str);
    g_autofree char *shown = roux_excerpt(path, strlen(path));
    roux_error_set(err, ROUX_ERROR_REFUSED, "\"%s\" is no place for a notebook", shown);
    roux_error_hint(err, "Name a .md file in the flow's folder, outside links and hidden folders.");
    return NULL;
}

static void hold(RouxNotebookFile *self, char *content)
{
    g_free(self->content);
    g_free(self->version);
    self->content = content;
    self->version = roux_hash(content, strlen(content));
}

bool roux_notebook_file_read(RouxNotebookFile *self, const char *dir, const char *path,
                             RouxError **err)
{
    struct stat status;
    if (!(self->full_path = locate(dir, path, err)))
        return false;
    if (stat(self->full_path, &status) != 0 || !S_ISREG(status.st_mode))
        return roux_error_set(err, ROUX_ERROR_NOT_FOUND, "there is no notebook \"%s\"", path);
    if (status.st_size > MAX_FILE_MB << 20)
        return roux_error_set(err, ROUX_ERROR_LIMIT, "%s is larger than %d MB", path, MAX_FILE_MB);
    g_autofree char *content = NULL;
    gsize length;
    if (!g_file_get_contents(self->full_path, &content, &length, NULL))
        return roux_error_errno(err, "cannot read %s", path);
    if (!g_utf8_validate_len(content, length, NULL)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "file \"%s\" is not UTF-8 text", path);
        return roux_error_hint(err, "Save it with the encoding UTF-8.");
    }
    hold(self, g_steal_pointer(&content));
    return true;
}

void roux_notebook_file_clear(RouxNotebookFile *self)
{
    g_free(self->full_path);
    g_free(self->version);
    g_free(self->content);
}

bool roux_notebook_file_replace(RouxNotebookFile *self, const char *content, RouxError **err)
{
    if (g_str_equal(content, self->content))
        return true;
    if (strlen(content) > MAX_FILE_MB << 20)
        return roux_error_set(err, ROUX_ERROR_LIMIT, "a notebook is at most %d MB", MAX_FILE_MB);
    struct stat status;
    if (stat(self->full_path, &status) != 0 || access(self->full_path, W_OK) != 0 ||
        !g_file_set_contents_full(self->full_path, content, -1,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  (int)(status.st_mode & ACCESSPERMS), NULL) ||
        chmod(self->full_path, status.st_mode & ACCESSPERMS) != 0) /* whatever the umask */
        return roux_error_errno(err, "cannot write the notebook");
    hold(self, g_strdup(content));
    return true;
}

bool roux_notebook_file_create(const char *dir, const char *path, const char *content,
                               RouxError **err)
{
    g_autofree char *full_path = locate(dir, path, err);
    if (!full_path)
        return false;
    g_autofree char *folder = g_path_get_dirname(full_path);
    FILE *file = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(full_path, "wxe") : NULL;
    if (!file && errno == EEXIST) {
        roux_error_set(err, ROUX_ERROR_DATA, "there is a file \"%s\" already", path);
        return roux_error_hint(err, "Open it, or choose another name.");
    }
    bool is_written = file && fputs(content, file) >= 0;
    return (file && fclose(file) == 0 && is_written) ||
           roux_error_errno(err, "cannot write %s", path);
}

/* Breadth first, so that a huge folder of data hides only what is as deep as it. */
GPtrArray *roux_notebook_files(const char *dir, bool *is_cut)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(""));
    size_t n_searched = 0;
    *is_cut = false;
    for (size_t i = 0; i < folders->len && !*is_cut; i++) {
        g_autofree char *folder = g_build_filename(dir, folders->pdata[i], NULL);
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        for (const char *name; listing && !*is_cut && (name = g_dir_read_name(listing));) {
            *is_cut = ++n_searched > MAX_SEARCHED || found->len == MAX_LISTED;
            g_autofree char *full_path = g_build_filename(folder, name, NULL);
            struct stat status;
            if (*is_cut || lstat(full_path, &status) != 0)
                continue;
            bool is_notebook = S_ISREG(status.st_mode) && g_str_has_suffix(name, ".md");
            if ((is_notebook || S_ISDIR(status.st_mode)) && g_utf8_validate(name, -1, NULL) &&
                is_open_to_requests(name))
                g_ptr_array_add(is_notebook ? found : folders,
                                g_build_filename(folders->pdata[i], name, NULL));
        }
    }
    roux_sort_texts(found);
    return found;
}
