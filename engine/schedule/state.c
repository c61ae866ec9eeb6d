#include "schedule/state.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "flow/flow.h"

#define FOLDER ROUX_STATE_DIR "/schedules"

enum { FORMAT = 1 };

static char *path_of(const char *dir, const char *name, const char *kind)
{
    return g_strdup_printf("%s/" FOLDER "/%s.%s", dir, name, kind);
}

static bool make_folder(const char *dir, RouxError **err)
{
    g_autofree char *folder = g_build_filename(dir, FOLDER, NULL);
    if (g_mkdir_with_parents(folder, 0777) == 0)
        return true;
    roux_error_errno(err, "cannot make %s", folder);
    return roux_error_hint(err, "The scheduler must be able to write to .roux/, beside flow.lua.");
}

json_t *roux_state_read(const char *dir, const char *name, const char *kind, RouxError **err)
{
    g_autofree char *path = path_of(dir, name, kind);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return json_pack("{si}", "format", FORMAT);
    json_error_t fault;
    g_autoptr(json_t) state = json_load_file(path, 0, &fault);
    int64_t format = roux_options_integer(state, "format", 0);
    if (format == FORMAT)
        return g_steal_pointer(&state);
    if (format > FORMAT) {
        roux_error_set(err, ROUX_ERROR_REFUSED,
                       FOLDER "/%s.%s is in format %" PRId64
                              ", which is newer than this Roux's (%d)",
                       name, kind, format, FORMAT);
        roux_error_hint(err, "Upgrade Roux.");
    } else if (!state && json_error_code(&fault) == json_error_cannot_open_file) {
        roux_error_set(err, ROUX_ERROR_IO, "%s", fault.text);
        roux_error_hint(err, "Run the scheduler as the user who ran it before.");
    } else {
        roux_error_set(err, ROUX_ERROR_DATA, FOLDER "/%s.%s is damaged", name, kind);
        roux_error_hint(err, "Remove it to start afresh.");
    }
    return NULL;
}

bool roux_state_write(const char *dir, const char *name, const char *kind, json_t *state,
                      RouxError **err)
{
    if (!make_folder(dir, err))
        return false;
    json_object_set_new(state, "format", json_integer(FORMAT));
    g_autofree char *path = path_of(dir, name, kind);
    g_autofree char *text = json_dumps(state, JSON_COMPACT);
    g_autoptr(GError) error = NULL;
    if (g_file_set_contents_full(path, text, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600,
                                 &error))
        return true;
    /* GLib's message names a temporary file, so the same fault would be news every time. */
    const char *cause = g_strrstr(error->message, ": ");
    return roux_error_set(err, ROUX_ERROR_IO, "cannot write %s%s", path, cause ? cause : "");
}

bool roux_state_try_lock(const char *dir, const char *name, int *fd, RouxError **err)
{
    g_autofree char *path = path_of(dir, name, "lock");
    if (!make_folder(dir, err))
        return false;
    *fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (*fd < 0)
        return roux_error_errno(err, "cannot open %s", path);
    if (flock(*fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    bool is_held = errno == EWOULDBLOCK || roux_error_errno(err, "cannot lock %s", path);
    close(*fd);
    *fd = -1;
    return is_held;
}

/* Closing is not enough while another thread is between fork and exec. */
void roux_state_unlock(int fd)
{
    flock(fd, LOCK_UN);
    close(fd);
}
