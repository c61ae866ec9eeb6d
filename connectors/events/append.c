#include "connectors/events/append.h"

#include "base/monitor.h"
#include "connectors/events/events.h"
#include "connectors/events/group.h"
#include "connectors/leaves/send.h"
#include "eventstore/store/folder.h"

enum { LOOK_UP_MS = 20, IDLE_MS = 300 };

struct RouxAppender {
    pthread_mutex_t mutex; /* of the lanes too */
    pthread_cond_t has_lane_ended;
    GHashTable *lanes; /* by the table's folder */
    bool is_closing;
};

/* The queue for one table, with a thread that lasts until it has been empty for a while. */
typedef struct {
    RouxAppender *appender;
    char *folder;
    RouxGroupWriter *writer;
    GPtrArray *queue; /* RouxGroupMember */
    pthread_cond_t has_work;
} Lane;

typedef struct {
    RouxGroupMember member;
    pthread_cond_t has_outcome;
    bool is_done;
} Ticket;

RouxAppender *roux_appender_new(void)
{
    RouxAppender *self = g_new(RouxAppender, 1);
    *self = (RouxAppender){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                           g_hash_table_new(g_str_hash, g_str_equal), false};
    return self;
}

void roux_appender_free(RouxAppender *appender)
{
    if (!appender)
        return;
    pthread_mutex_lock(&appender->mutex);
    appender->is_closing = true;
    while (g_hash_table_size(appender->lanes))
        pthread_cond_wait(&appender->has_lane_ended, &appender->mutex);
    pthread_mutex_unlock(&appender->mutex);
    g_hash_table_unref(appender->lanes);
    g_free(appender);
}

/* The mutex is held, but not meanwhile. With an empty queue it may only give the table up. */
static void serve_queue(Lane *lane, bool is_last)
{
    g_autoptr(GPtrArray) group = lane->queue;
    lane->queue = g_ptr_array_new();
    pthread_mutex_unlock(&lane->appender->mutex);
    roux_group_writer_commit(lane->writer, group);
    roux_group_writer_let_go(lane->writer, !is_last);
    pthread_mutex_lock(&lane->appender->mutex);
    for (size_t i = 0; i < group->len; i++) {
        Ticket *ticket = group->pdata[i];
        ticket->is_done = true;
        pthread_cond_signal(&ticket->has_outcome);
    }
}

static void *run_lane(void *data)
{
    Lane *lane = data;
    RouxAppender *appender = lane->appender;
    pthread_mutex_lock(&appender->mutex);
    bool is_last = false;
    for (int idle_ms = 0; !is_last || lane->queue->len;) {
        if (!lane->queue->len)
            roux_wait_briefly(&lane->has_work, &appender->mutex, LOOK_UP_MS);
        idle_ms = lane->queue->len ? 0 : idle_ms + LOOK_UP_MS;
        is_last = idle_ms >= IDLE_MS || appender->is_closing;
        serve_queue(lane, is_last);
    }
    g_hash_table_remove(appender->lanes, lane->folder);
    roux_group_writer_free(lane->writer);
    g_ptr_array_unref(lane->queue);
    g_free(lane->folder);
    g_free(lane);
    pthread_cond_signal(&appender->has_lane_ended);
    pthread_mutex_unlock(&appender->mutex);
    return NULL;
}

static Lane *lane_for(RouxAppender *self, const char *dir, const char *table, const char *folder)
{
    Lane *lane = g_hash_table_lookup(self->lanes, folder);
    if (lane)
        return lane;
    lane = g_new(Lane, 1);
    *lane = (Lane){self, g_strdup(folder), roux_group_writer_new(dir, table), g_ptr_array_new(),
                   PTHREAD_COND_INITIALIZER};
    g_hash_table_insert(self->lanes, lane->folder, lane);
    g_thread_unref(g_thread_new("append", run_lane, lane));
    return lane;
}

static RouxAppended append_here(RouxAppender *self, const char *dir, const char *table,
                                const RouxEventBatch *batch, RouxError **err)
{
    g_autofree char *folder = roux_folder_path(dir, table, err);
    if (!folder)
        return ROUX_APPEND_FAILED;
    Ticket ticket = {.member.batch = batch, .has_outcome = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&self->mutex);
    Lane *lane = lane_for(self, dir, table, folder);
    g_ptr_array_add(lane->queue, &ticket);
    pthread_cond_signal(&lane->has_work);
    while (!ticket.is_done)
        pthread_cond_wait(&ticket.has_outcome, &self->mutex);
    pthread_mutex_unlock(&self->mutex);
    if (ticket.member.error)
        roux_error_take(err, ticket.member.error);
    return ticket.member.outcome;
}

RouxAppended roux_events_append(RouxAppender *appender, const RouxConnSettings *settings,
                                const char *table, const RouxEventBatch *batch, RouxError **err)
{
    if (!roux_events_check_writable(settings, err))
        return ROUX_APPEND_FAILED;
    RouxFleet fleet = roux_fleet_of(settings);
    g_autofree char *dir = roux_events_dir(settings);
    if (fleet.n_leaves)
        return roux_fleet_append(&fleet, dir, table, batch, NULL, err);
    return append_here(appender, dir, table, batch, err);
}
