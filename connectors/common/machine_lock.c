#include "connectors/common/machine_lock.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/hash.h"
#include "connectors/common/turns.h"

/* An abstract socket name has one holder, and leaves no file to own or to clean up. */
struct RouxMachineLock {
    size_t n_held;
    int sockets[];
};

static bool try_key(RouxMachineLock *lock, const char *key)
{
    g_autofree char *hash = roux_hash(key, strlen(key));
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "roux-lock-%s", hash);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    lock->sockets[lock->n_held++] = fd;
    return bind(fd, (struct sockaddr *)&address, sizeof address) == 0;
}

static void let_go(RouxMachineLock *lock)
{
    while (lock->n_held)
        close(lock->sockets[--lock->n_held]);
}

static bool await_keys(RouxMachineLock *lock, const char *const *keys, RouxMonitor *monitor,
                       RouxError **err)
{
    for (int attempt = 0;; attempt++) {
        const char *const *key = keys;
        while (*key && try_key(lock, *key))
            key++;
        if (!*key)
            return true;
        if (errno != EADDRINUSE)
            return roux_error_errno(err, "cannot take a lock");
        let_go(lock);
        if (!roux_pause_for_turn(monitor, attempt, err))
            return false;
    }
}

RouxMachineLock *roux_machine_lock_acquire(const char *const *keys, RouxMonitor *monitor,
                                           RouxError **err)
{
    RouxMachineLock *lock = g_malloc0(sizeof *lock + g_strv_length((char **)keys) * sizeof(int));
    if (await_keys(lock, keys, monitor, err))
        return lock;
    roux_machine_lock_release(lock);
    return NULL;
}

void roux_machine_lock_release(RouxMachineLock *lock)
{
    if (lock)
        let_go(lock);
    g_free(lock);
}
