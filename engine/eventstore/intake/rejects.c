#include "eventstore/intake/rejects.h"

#include <unistd.h>

#include "base/spool.h"
#include "eventstore/store/folder.h"

char *roux_event_rejects_path(const char *dir, const char *name)
{
    g_autofree char *folder = roux_folder_path(dir, name, NULL);
    return g_build_filename(folder, ROUX_REJECTS_FILE, NULL);
}

void roux_event_rejects_clear(RouxEventRejects *rejects)
{
    g_clear_pointer(&rejects->staged, fclose);
    g_clear_pointer(&rejects->path, g_free);
}

bool roux_event_rejects_stage(RouxEventRejects *rejects, const char *bytes, size_t length,
                              RouxError **err)
{
    if (length == 0)
        return true;
    if (!rejects->staged)
        rejects->staged = roux_nameless_file_open();
    return (rejects->staged && fwrite(bytes, 1, length, rejects->staged) == length) ||
           roux_error_errno(err, "cannot set bad lines aside in %s", g_get_tmp_dir());
}

/* A kill or a full disk may have left the last line unfinished. */
static bool move_to_new_line(FILE *file)
{
    bool is_at_start = fseek(file, -1, SEEK_END) != 0 || fgetc(file) == '\n';
    return fseek(file, 0, SEEK_END) == 0 && (is_at_start || fputc('\n', file) != EOF);
}

static bool append(FILE *from, FILE *to)
{
    char buffer[BUFSIZ];
    if (fseek(from, 0, SEEK_SET) != 0 || !move_to_new_line(to))
        return false;
    for (size_t n; (n = fread(buffer, 1, sizeof buffer, from)) > 0;)
        if (fwrite(buffer, 1, n, to) != n)
            return false;
    return !ferror(from) && fflush(to) == 0 && fsync(fileno(to)) == 0;
}

bool roux_event_rejects_keep(RouxEventRejects *rejects, RouxError **err)
{
    if (!rejects->staged)
        return true;
    FILE *file = fopen(rejects->path, "a+e");
    bool kept = (file && append(rejects->staged, file)) ||
                roux_error_errno(err, "cannot keep the bad lines in \"%s\"", rejects->path);
    g_clear_pointer(&file, fclose);
    g_clear_pointer(&rejects->staged, fclose);
    return kept;
}
