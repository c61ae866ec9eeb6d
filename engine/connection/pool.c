#include "connection/pool.h"

#include "base/monitor.h"

struct RouxPool {
    const RouxConnector *connector;
    const RouxConnSettings *settings;
    pthread_mutex_t mutex;
    pthread_cond_t writer_returned;
    GQueue idle;
    /* A single writer always uses the same handle, which then never has to catch up with
     * another's changes to the schema. */
    RouxConn *writer;
    bool writer_lent;
};

RouxPool *roux_pool_new(const RouxConnector *connector, const RouxConnSettings *settings)
{
    RouxPool *pool = g_new0(RouxPool, 1);
    pool->connector = connector;
    pool->settings = settings;
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_cond_init(&pool->writer_returned, NULL);
    return pool;
}

void roux_pool_free(RouxPool *pool)
{
    if (!pool)
        return;
    g_queue_clear_full(&pool->idle, (GDestroyNotify)roux_conn_close);
    roux_conn_close(pool->writer);
    pthread_cond_destroy(&pool->writer_returned);
    pthread_mutex_destroy(&pool->mutex);
    g_free(pool);
}

static bool await_turn_to_write(RouxPool *pool, const RouxMonitor *monitor, RouxError **err)
{
    while (pool->writer_lent) {
        roux_wait_briefly(&pool->writer_returned, &pool->mutex, ROUX_POLL_MS);
        if (!roux_monitor_check(monitor, err))
            return false;
    }
    pool->writer_lent = true;
    return true;
}

static void end_turn_to_write(RouxPool *pool)
{
    pool->writer_lent = false;
    pthread_cond_signal(&pool->writer_returned);
}

RouxConn *roux_pool_borrow(RouxPool *pool, RouxAccess access, RouxMonitor *monitor, RouxError **err)
{
    bool exclusive = access == ROUX_ACCESS_WRITE && pool->connector->single_writer;
    pthread_mutex_lock(&pool->mutex);
    bool may_go_on = !exclusive || await_turn_to_write(pool, monitor, err);
    RouxConn *conn = exclusive ? pool->writer : NULL;
    if (may_go_on && !conn)
        conn = g_queue_pop_head(&pool->idle);
    pthread_mutex_unlock(&pool->mutex);
    if (!may_go_on)
        return NULL;

    if (conn)
        conn->monitor = monitor;
    else
        conn = roux_conn_open(pool->connector, pool->settings, access != ROUX_ACCESS_LOOK, monitor,
                              err);
    if (exclusive) {
        pthread_mutex_lock(&pool->mutex);
        pool->writer = conn;
        if (!conn)
            end_turn_to_write(pool);
        pthread_mutex_unlock(&pool->mutex);
    }
    return conn;
}

void roux_pool_return(RouxPool *pool, RouxConn *conn, bool reusable)
{
    conn->monitor = NULL;
    pthread_mutex_lock(&pool->mutex);
    if (conn == pool->writer) {
        pool->writer = reusable ? conn : NULL;
        end_turn_to_write(pool);
    } else if (reusable) {
        g_queue_push_head(&pool->idle, conn);
    }
    pthread_mutex_unlock(&pool->mutex);
    if (!reusable)
        roux_conn_close(conn);
}

void roux_pool_close_idle(RouxPool *pool)
{
    pthread_mutex_lock(&pool->mutex);
    GQueue idle = pool->idle;
    g_queue_init(&pool->idle);
    pthread_mutex_unlock(&pool->mutex);
    g_queue_clear_full(&idle, (GDestroyNotify)roux_conn_close);
}
