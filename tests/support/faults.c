#include "faults.h"

#include "api/builtins.h"
#include "connection/connection.h"

enum { MAX_CONNECTORS = 16 };

typedef struct {
    RouxConnector table;
    const RouxConnector *real;
} Wrapper;

static struct {
    Fault fault;
    int n_calls_left; /* before it strikes, that one included; 0 once it has, or is disarmed */
    FaultTally tally;
    GSList *locked; /* RouxConn */
} state;

void fault_arm(Fault fault, int n)
{
    state.fault = fault;
    state.n_calls_left = n;
}

FaultTally fault_disarm(void)
{
    FaultTally tally = state.tally;
    tally.n_locks = (int)g_slist_length(state.locked);
    g_slist_free(state.locked);
    memset(&state, 0, sizeof state);
    return tally;
}

static bool is_cut_off(void)
{
    return state.fault.lasts && state.tally.failed_call;
}

static bool survives(const char *call, RouxError **err)
{
    if (state.n_calls_left > 0 && --state.n_calls_left == 0)
        state.tally.failed_call = call;
    else if (!is_cut_off())
        return true;
    roux_error_set(err, state.fault.is_transient ? ROUX_ERROR_CONNECTION : ROUX_ERROR_IO,
                   FAULT_MESSAGE);
    return roux_error_transient(err, state.fault.is_transient);
}

static bool admits(const char *call, RouxError **err)
{
    return (state.fault.loses_the_answer && !is_cut_off()) || survives(call, err);
}

static const RouxConnector *real(const RouxConn *conn)
{
    return ((const Wrapper *)conn->connector)->real;
}

/* Readers */

typedef struct {
    RouxReader reader;
    RouxReader *real;
} Reader;

static RouxRead reader_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    return admits("next", err) ? roux_reader_next(((Reader *)reader)->real, batch, err)
                               : ROUX_READ_FAILED;
}

static void reader_close(RouxReader *reader)
{
    state.tally.n_readers--;
    roux_reader_close(((Reader *)reader)->real);
    g_free(reader);
}

static RouxReader *wrap_reader_take(RouxReader *rows)
{
    if (!rows)
        return NULL;
    state.tally.n_readers++;
    Reader *self = g_new(Reader, 1);
    *self = (Reader){{rows->schema, rows->unsettled, reader_next, reader_close}, rows};
    return &self->reader;
}

/* The entries of a table */

static RouxConn *faulty_open(const RouxConnSettings *settings, bool create, RouxMonitor *monitor,
                             RouxError **err)
{
    const RouxConnector *connector = roux_registry_connector(&roux_builtins, settings->url);
    RouxConn *conn = admits("open", err) ? connector->open(settings, create, monitor, err) : NULL;
    state.tally.n_conns += conn != NULL;
    return conn;
}

static void faulty_close(RouxConn *conn)
{
    state.tally.n_conns--;
    real(conn)->close(conn);
}

static bool faulty_read_ledger(RouxConn *conn, const RouxPlace *places, size_t n,
                               RouxLedgerRow *rows, RouxError **err)
{
    return admits("read_ledger", err) && real(conn)->read_ledger(conn, places, n, rows, err);
}

static bool faulty_lock(RouxConn *conn, const RouxPlace *places, size_t n, RouxError **err)
{
    bool locked = admits("lock", err) && real(conn)->lock(conn, places, n, err);
    if (locked)
        state.locked = g_slist_prepend(state.locked, conn);
    return locked;
}

static bool faulty_stage(RouxConn *conn, const RouxStageRequest *request, RouxStage *stage,
                         RouxError **err)
{
    return admits("stage", err) && real(conn)->stage(conn, request, stage, err);
}

static bool faulty_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows,
                           size_t n, RouxError **err)
{
    return admits("publish", err) && real(conn)->publish(conn, places, rows, n, err) &&
           (!state.fault.loses_the_answer || survives("publish", err));
}

static void faulty_unlock(RouxConn *conn)
{
    state.locked = g_slist_remove(state.locked, conn);
    if (!is_cut_off() || !conn->dialect)
        real(conn)->unlock(conn);
}

static RouxReader *faulty_query(RouxConn *conn, const char *sql, RouxError **err)
{
    return admits("query", err) ? wrap_reader_take(real(conn)->query(conn, sql, err)) : NULL;
}

static bool faulty_load_temporary(RouxConn *conn, const char *name, RouxReader *rows,
                                  RouxError **err)
{
    return admits("load_temporary", err) && real(conn)->load_temporary(conn, name, rows, err);
}

static RouxReader *faulty_read(RouxConn *conn, const RouxReadRequest *request, RouxError **err)
{
    return admits("read", err) ? wrap_reader_take(real(conn)->read(conn, request, err)) : NULL;
}

static char *faulty_version(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    return admits("version", err) ? real(conn)->version(conn, place, err) : NULL;
}

static bool faulty_amend(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    return admits("amend", err) && real(conn)->amend(conn, place, err);
}

static bool faulty_query_temporary(RouxConn *conn, const char *name,
                                   const RouxStageRequest *request, RouxStage *stage,
                                   RouxError **err)
{
    return admits("query_temporary", err) &&
           real(conn)->query_temporary(conn, name, request, stage, err);
}

static bool faulty_drop(RouxConn *conn, const RouxPlace *place, bool is_view, RouxError **err)
{
    return admits("drop", err) && real(conn)->drop(conn, place, is_view, err);
}

static bool faulty_has_ledger(RouxConn *conn, const char *schema, bool *found, RouxError **err)
{
    return admits("has_ledger", err) && real(conn)->has_ledger(conn, schema, found, err);
}

static json_t *faulty_parts(RouxConn *conn, const RouxPlace *place, RouxError **err)
{
    return admits("parts", err) ? real(conn)->parts(conn, place, err) : NULL;
}

static bool faulty_inspect(RouxConn *conn, const char *sql, unsigned extras, RouxInspection *found,
                           RouxError **err)
{
    return admits("inspect", err) && real(conn)->inspect(conn, sql, extras, found, err);
}

static Wrapper wrap(const RouxConnector *connector)
{
    RouxConnector table = *connector;
#define WRAP(entry) table.entry = connector->entry ? faulty_##entry : NULL
    WRAP(open);
    WRAP(close);
    WRAP(read_ledger);
    WRAP(lock);
    WRAP(stage);
    WRAP(publish);
    WRAP(unlock);
    WRAP(query);
    WRAP(load_temporary);
    WRAP(read);
    WRAP(version);
    WRAP(amend);
    WRAP(query_temporary);
    WRAP(drop);
    WRAP(has_ledger);
    WRAP(parts);
    WRAP(inspect);
#undef WRAP
    return (Wrapper){table, connector};
}

const RouxRegistry *faulty_registry(void)
{
    static Wrapper wrappers[MAX_CONNECTORS];
    static const RouxConnector *connectors[MAX_CONNECTORS + 1];
    static RouxRegistry registry;
    for (size_t i = 0; roux_builtins.connectors[i]; i++) {
        g_assert_cmpuint(i, <, MAX_CONNECTORS);
        wrappers[i] = wrap(roux_builtins.connectors[i]);
        connectors[i] = &wrappers[i].table;
    }
    registry = (RouxRegistry){connectors, roux_builtins.recipe_types};
    return &registry;
}
