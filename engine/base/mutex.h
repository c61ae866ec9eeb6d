/* Threads share data under pthread's locks and never GLib's, which ThreadSanitizer cannot see. */
#ifndef ROUX_BASE_MUTEX_H
#define ROUX_BASE_MUTEX_H

#include <pthread.h>

/* Locks the mutex until the end of the block. */
#define ROUX_HOLD_MUTEX(mutex)                                                                     \
    __attribute__((cleanup(roux_mutex_release), unused)) pthread_mutex_t *const held =             \
        roux_mutex_acquire(mutex)

static inline pthread_mutex_t *roux_mutex_acquire(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void roux_mutex_release(pthread_mutex_t *const *held)
{
    pthread_mutex_unlock(*held);
}

#endif
