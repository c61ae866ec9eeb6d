#include "server/workers.h"

#include "base/monitor.h"
#include "server/worker_process.h"

enum { IDLE_SECONDS = 60, QUEUE_TICK_MS = 200 };

struct RouxWorkers {
    const RouxServerSettings *settings;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    GQueue idle;    /* RouxWorker, the last used first */
    GQueue waiting; /* RouxErrand, in order of arrival */
    GQueue busy;    /* RouxErrand */
};

RouxWorkers *roux_workers_new(const RouxServerSettings *settings)
{
    RouxWorkers *self = g_new(RouxWorkers, 1);
    *self = (RouxWorkers){settings, PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    return self;
}

void roux_workers_free(RouxWorkers *self)
{
    g_queue_clear_full(&self->idle, (GDestroyNotify)roux_worker_end);
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->mutex);
    g_free(self);
}

/* Users other than the owner get a share each, and always leave the owner one. */
static bool has_room(const RouxWorkers *self, const RouxErrand *errand)
{
    size_t n_own = 0, n_of_users = 0;
    for (const GList *link = self->busy.head; link && errand->user; link = link->next) {
        const char *user = ((const RouxErrand *)link->data)->user;
        n_own += g_strcmp0(user, errand->user) == 0;
        n_of_users += user != NULL;
    }
    return self->busy.length < ROUX_MAX_WORKERS && n_own < ROUX_WORKERS_PER_USER &&
           n_of_users < ROUX_MAX_WORKERS - 1;
}

static bool is_next(const RouxWorkers *self, const RouxErrand *errand)
{
    const GList *link = self->waiting.head;
    while (link && !has_room(self, link->data))
        link = link->next;
    return link && link->data == errand;
}

/* `*worker` is an idle one, if there is any. */
static bool await_turn(RouxWorkers *self, RouxErrand *errand, RouxWorker **worker, RouxError **err)
{
    pthread_mutex_lock(&self->mutex);
    g_queue_push_tail(&self->waiting, errand);
    bool is_wanted = true;
    while (is_wanted && !is_next(self, errand))
        if (!roux_wait_briefly(&self->changed, &self->mutex, QUEUE_TICK_MS))
            is_wanted = roux_errand_check(*errand, self->settings, err);
    g_queue_remove(&self->waiting, errand);
    if (is_wanted) {
        g_queue_push_tail(&self->busy, errand);
        *worker = g_queue_pop_head(&self->idle);
    }
    if (self->busy.length < ROUX_MAX_WORKERS)
        pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->mutex);
    return is_wanted;
}

/* Either may be NULL. */
static void give_back(RouxWorkers *self, const RouxErrand *errand, RouxWorker *worker)
{
    pthread_mutex_lock(&self->mutex);
    g_queue_remove(&self->busy, errand);
    if (worker) {
        worker->idle_since_us = g_get_monotonic_time();
        g_queue_push_head(&self->idle, worker);
    }
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->mutex);
}

bool roux_workers_call(RouxWorkers *self, RouxErrand errand, RouxAnswer *answer, RouxError **err)
{
    RouxWorker *worker = NULL;
    if (!await_turn(self, &errand, &worker, err))
        return false;
    if (worker && !roux_worker_is_fit(worker))
        g_clear_pointer(&worker, roux_worker_end);
    if (!worker)
        worker = roux_worker_start(self->settings, err);
    bool is_answered = worker && roux_worker_ask(worker, self->settings, errand, answer, err);
    if (!is_answered)
        g_clear_pointer(&worker, roux_worker_end);
    give_back(self, &errand, worker);
    return is_answered;
}

static RouxWorker *take_unwanted(RouxWorkers *self)
{
    int64_t long_ago_us = g_get_monotonic_time() - (int64_t)IDLE_SECONDS * G_USEC_PER_SEC;
    for (GList *link = self->idle.head; link; link = link->next) {
        RouxWorker *worker = link->data;
        if ((link->prev && worker->idle_since_us < long_ago_us) || !roux_worker_is_fit(worker)) {
            g_queue_delete_link(&self->idle, link);
            return worker;
        }
    }
    return NULL;
}

void roux_workers_tidy(RouxWorkers *self)
{
    pthread_mutex_lock(&self->mutex);
    RouxWorker *unwanted = take_unwanted(self);
    bool has_none = self->idle.length + self->busy.length == 0;
    pthread_mutex_unlock(&self->mutex);
    roux_worker_end(unwanted);
    if (has_none)
        give_back(self, NULL, roux_worker_start(self->settings, NULL));
}
