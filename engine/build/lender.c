#include "build/lender.h"

#include "build/guard.h"

static RouxConn *borrow(void *warehouse, const char *name, bool to_write, RouxMonitor *monitor,
                        RouxError **err)
{
    const RouxConnection *connection =
        roux_flow_connection(roux_warehouse_flow(warehouse), name, err);
    if (!connection)
        return NULL;
    RouxError *error = NULL;
    RouxConn *conn = roux_warehouse_borrow(
        warehouse, connection, to_write ? ROUX_ACCESS_WRITE : ROUX_ACCESS_LOOK, monitor, &error);
    if (!conn) {
        roux_guard_conceal(&(RouxSession){warehouse, .monitor = monitor}, "connection", name,
                           &error);
        roux_error_take(err, error);
    }
    return conn;
}

static void give_back(void *warehouse, const char *name, RouxConn *conn, bool reusable)
{
    roux_warehouse_return(warehouse,
                          roux_flow_connection(roux_warehouse_flow(warehouse), name, NULL), conn,
                          reusable);
}

static char *login(void *warehouse, const char *name)
{
    const RouxConnection *connection =
        roux_flow_connection(roux_warehouse_flow(warehouse), name, NULL);
    const RouxRole *role = roux_warehouse_role(warehouse);
    if (connection && !roux_connection_has_logins(connection))
        return NULL;
    return role ? roux_role_digest(role) : g_strdup("owner");
}

RouxLender roux_lender_of(RouxWarehouse *warehouse)
{
    return (RouxLender){borrow, give_back, login, warehouse};
}

void roux_lender_serve(RouxWarehouse *warehouse, RouxConn *conn)
{
    if (conn->connector->holds_events)
        ((RouxLendingConn *)conn)->lender = roux_lender_of(warehouse);
}
