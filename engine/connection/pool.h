/* The open handles of one connection, lent to one thread at a time. Thread-safe. */
#ifndef ROUX_CONNECTION_POOL_H
#define ROUX_CONNECTION_POOL_H

#include "connection/connection.h"

typedef struct RouxPool RouxPool;

typedef enum {
    ROUX_ACCESS_LOOK,  /* a database that is not there is ROUX_ERROR_NOT_FOUND */
    ROUX_ACCESS_QUERY, /* it is made */
    ROUX_ACCESS_WRITE, /* the same; and where the database has one writer, this waits its turn */
} RouxAccess;

/* Opens nothing yet. Both arguments must outlive the pool. */
RouxPool *roux_pool_new(const RouxConnector *connector, const RouxConnSettings *settings);
/* Every handle must have been returned. */
void roux_pool_free(RouxPool *pool);

RouxConn *roux_pool_borrow(RouxPool *pool, RouxAccess access, RouxMonitor *monitor,
                           RouxError **err);
/* Closes the handles that are not lent, as their server may have been lost. */
void roux_pool_close_idle(RouxPool *pool);
/* A handle that is not `reusable` is closed. */
void roux_pool_return(RouxPool *pool, RouxConn *conn, bool reusable);

#endif
