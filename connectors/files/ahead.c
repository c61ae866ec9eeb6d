#include "connectors/files/ahead.h"

#include <errno.h>
#include <pthread.h>

enum {
    N_BUILDERS = 4,
    /* A builder that one huge row has swollen is not kept, nor is another filled meanwhile. */
    SWOLLEN_BYTES = 8 * ROUX_BATCH_BYTES,
};

struct RouxAhead {
    RouxFill fill;
    void *data;
    RouxBuilder *builders[N_BUILDERS]; /* a ring */
    pthread_t thread;

    pthread_mutex_t mutex;
    pthread_cond_t changed;
    size_t n_filled, n_taken, n_returned;
    bool is_done, must_stop;
    RouxError *error;
};

/* Waits until at most `n_out` builders are in use. False if the thread must stop. */
static bool wait_for_room(RouxAhead *ahead, size_t n_out)
{
    pthread_mutex_lock(&ahead->mutex);
    while (!ahead->must_stop && ahead->n_filled - ahead->n_returned > n_out)
        pthread_cond_wait(&ahead->changed, &ahead->mutex);
    bool may_go_on = !ahead->must_stop;
    pthread_mutex_unlock(&ahead->mutex);
    return may_go_on;
}

static void *fill_builders(void *data)
{
    RouxAhead *ahead = data;
    for (size_t i = 0; wait_for_room(ahead, N_BUILDERS - 1); i++) {
        RouxBuilder *builder = ahead->builders[i % N_BUILDERS];
        RouxError *error = NULL;
        roux_builder_reset(builder);
        bool is_done = !ahead->fill(ahead->data, builder, &error) ||
                       !roux_builder_finish(builder, &error) || roux_builder_rows(builder) == 0;

        pthread_mutex_lock(&ahead->mutex);
        ahead->n_filled += !is_done;
        ahead->is_done = is_done;
        ahead->error = error;
        pthread_cond_signal(&ahead->changed);
        pthread_mutex_unlock(&ahead->mutex);

        if (is_done)
            break;
        if (roux_builder_bytes(builder) > SWOLLEN_BYTES && wait_for_room(ahead, 0)) {
            ahead->builders[i % N_BUILDERS] = roux_builder_new(builder->schema);
            roux_builder_free(builder);
        }
    }
    return NULL;
}

static void free_ahead(RouxAhead *ahead)
{
    for (size_t i = 0; i < N_BUILDERS; i++)
        roux_builder_free(ahead->builders[i]);
    pthread_mutex_destroy(&ahead->mutex);
    pthread_cond_destroy(&ahead->changed);
    roux_error_free(ahead->error);
    g_free(ahead);
}

RouxAhead *roux_ahead_start(const RouxSchema *schema, RouxFill fill, void *data, RouxError **err)
{
    RouxAhead *ahead = g_new(RouxAhead, 1);
    *ahead = (RouxAhead){.fill = fill, .data = data};
    pthread_mutex_init(&ahead->mutex, NULL);
    pthread_cond_init(&ahead->changed, NULL);
    for (size_t i = 0; i < N_BUILDERS; i++)
        ahead->builders[i] = roux_builder_new(schema);
    errno = pthread_create(&ahead->thread, NULL, fill_builders, ahead);
    if (errno == 0)
        return ahead;
    roux_error_errno(err, "cannot start a thread");
    free_ahead(ahead);
    return NULL;
}

RouxRead roux_ahead_next(RouxAhead *ahead, const RouxBatch **batch, RouxError **err)
{
    pthread_mutex_lock(&ahead->mutex);
    ahead->n_returned = ahead->n_taken;
    pthread_cond_signal(&ahead->changed);
    while (!ahead->is_done && ahead->n_taken == ahead->n_filled)
        pthread_cond_wait(&ahead->changed, &ahead->mutex);
    RouxRead read = ROUX_READ_END;
    if (ahead->n_taken < ahead->n_filled) {
        *batch = &ahead->builders[ahead->n_taken++ % N_BUILDERS]->batch;
        read = ROUX_READ_BATCH;
    } else if (ahead->error) {
        roux_error_take(err, g_steal_pointer(&ahead->error));
        read = ROUX_READ_FAILED;
    }
    pthread_mutex_unlock(&ahead->mutex);
    return read;
}

void roux_ahead_stop(RouxAhead *ahead)
{
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->mutex);
    ahead->must_stop = true;
    pthread_cond_signal(&ahead->changed);
    pthread_mutex_unlock(&ahead->mutex);
    pthread_join(ahead->thread, NULL);
    free_ahead(ahead);
}
