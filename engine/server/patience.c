#include "server/patience.h"

#include <sys/socket.h>

#include "base/mutex.h"

enum { SLOWEST_BYTES_PER_SECOND = 16 << 10 };

struct RouxPatience {
    int64_t allowed_us;
    pthread_mutex_t mutex;
    GHashTable *deadlines; /* int64_t, by socket */
};

RouxPatience *roux_patience_new(double seconds)
{
    RouxPatience *self = g_new0(RouxPatience, 1);
    self->allowed_us = (int64_t)(seconds * G_USEC_PER_SEC);
    self->deadlines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    pthread_mutex_init(&self->mutex, NULL);
    return self;
}

void roux_patience_free(RouxPatience *self)
{
    g_hash_table_unref(self->deadlines);
    pthread_mutex_destroy(&self->mutex);
    g_free(self);
}

void roux_patience_wait(RouxPatience *self, int socket)
{
    ROUX_HOLD_MUTEX(&self->mutex);
    int64_t deadline_us = g_get_monotonic_time() + self->allowed_us;
    g_hash_table_insert(self->deadlines, GINT_TO_POINTER(socket),
                        g_memdup2(&deadline_us, sizeof deadline_us));
}

void roux_patience_allow(RouxPatience *self, int socket, size_t n_bytes)
{
    ROUX_HOLD_MUTEX(&self->mutex);
    int64_t *deadline_us = g_hash_table_lookup(self->deadlines, GINT_TO_POINTER(socket));
    if (deadline_us)
        *deadline_us += (int64_t)n_bytes * G_USEC_PER_SEC / SLOWEST_BYTES_PER_SECOND;
}

void roux_patience_rest(RouxPatience *self, int socket)
{
    ROUX_HOLD_MUTEX(&self->mutex);
    g_hash_table_remove(self->deadlines, GINT_TO_POINTER(socket));
}

static gboolean end_if_overdue(void *socket, void *deadline_us, void *now_us)
{
    bool is_overdue = *(int64_t *)deadline_us < *(int64_t *)now_us;
    if (is_overdue)
        shutdown(GPOINTER_TO_INT(socket), SHUT_RDWR);
    return is_overdue;
}

void roux_patience_enforce(RouxPatience *self)
{
    ROUX_HOLD_MUTEX(&self->mutex);
    g_hash_table_foreach_remove(self->deadlines, end_if_overdue,
                                &(int64_t){g_get_monotonic_time()});
}
