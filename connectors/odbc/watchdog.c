#include "connectors/odbc/watchdog.h"

#include "base/monitor.h"

struct RouxWatchdog {
    GThread *thread;
    pthread_mutex_t mutex;
    pthread_cond_t dismissed;
    bool is_dismissed;
    SQLHSTMT statement;
    const RouxMonitor *monitor; /* NULL while disarmed */
};

/* It cancels again and again, since a cancel that comes just before its statement is lost. */
static void *watch(void *data)
{
    RouxWatchdog *self = data;
    pthread_mutex_lock(&self->mutex);
    while (!self->is_dismissed) {
        if (!roux_monitor_check(self->monitor, NULL))
            SQLCancel(self->statement);
        roux_wait_briefly(&self->dismissed, &self->mutex, ROUX_POLL_MS);
    }
    pthread_mutex_unlock(&self->mutex);
    return NULL;
}

RouxWatchdog *roux_watchdog_new(void)
{
    RouxWatchdog *self = g_new0(RouxWatchdog, 1);
    pthread_mutex_init(&self->mutex, NULL);
    pthread_cond_init(&self->dismissed, NULL);
    self->thread = g_thread_new("watchdog", watch, self);
    return self;
}

void roux_watchdog_free(RouxWatchdog *self)
{
    pthread_mutex_lock(&self->mutex);
    self->is_dismissed = true;
    pthread_cond_signal(&self->dismissed);
    pthread_mutex_unlock(&self->mutex);
    g_thread_join(self->thread);
    pthread_cond_destroy(&self->dismissed);
    pthread_mutex_destroy(&self->mutex);
    g_free(self);
}

void roux_watchdog_arm(RouxWatchdog *self, SQLHSTMT statement, const RouxMonitor *monitor)
{
    pthread_mutex_lock(&self->mutex);
    self->statement = statement;
    self->monitor = monitor;
    pthread_mutex_unlock(&self->mutex);
}

void roux_watchdog_disarm(RouxWatchdog *self)
{
    roux_watchdog_arm(self, NULL, NULL);
}
