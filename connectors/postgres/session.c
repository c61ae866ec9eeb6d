#include "connectors/postgres/session.h"

#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>

#include "base/monitor.h"

enum {
    CLEAN_UP_SECONDS = 3,
    /* A cancel that arrives before its statement has started is ignored, so it is repeated. */
    CANCEL_AGAIN_MS = 200,
};

/* Failures */

bool roux_pg_lost(RouxPg *pg, RouxError **err)
{
    const char *reason = PQerrorMessage(pg->server);
    return roux_error_set(err, ROUX_ERROR_CONNECTION, "lost the connection to PostgreSQL: %.*s",
                          (int)strcspn(reason, "\n"), reason);
}

bool roux_pg_failed_with(const RouxPg *pg, const char *prefix)
{
    return g_str_has_prefix(pg->failure.sqlstate, prefix);
}

static RouxErrorCode code_of_failure(const RouxPg *pg)
{
    if (PQstatus(pg->server) == CONNECTION_BAD || roux_pg_failed_with(pg, "57P"))
        return ROUX_ERROR_CONNECTION;
    if (roux_pg_failed_with(pg, "53100") || roux_pg_failed_with(pg, "58030"))
        return ROUX_ERROR_IO;
    if (roux_pg_failed_with(pg, "53") || roux_pg_failed_with(pg, "54"))
        return ROUX_ERROR_LIMIT;
    return ROUX_ERROR_SQL;
}

/* The server suggests "t.Name" for a bare `name`, and does not say that it takes quotes. */
static void hint_at_capitals(const char *message, const char *hint, RouxError **err)
{
    g_autoptr(GRegex) suggestion = g_regex_new("\\.([^\".]*[A-Z][^\".]*)\"", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(suggestion, hint, 0, &match))
        return;
    g_autofree char *column = g_match_info_fetch(match, 1);
    g_autofree char *folded = g_ascii_strdown(column, -1);
    if (strstr(message, folded))
        roux_error_hint(err,
                        "Write \"%s\" in double quotes: PostgreSQL reads a bare name in "
                        "lower case.",
                        column);
}

static bool report_failure(RouxPg *pg, const PGresult *result, RouxError **err)
{
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!sqlstate || !message)
        return roux_pg_lost(pg, err);

    const char *position = PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION);
    g_strlcpy(pg->failure.sqlstate, sqlstate, sizeof pg->failure.sqlstate);
    pg->failure.position = position ? (long)g_ascii_strtoll(position, NULL, 10) - 1 : -1;

    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    if (detail)
        roux_error_set(err, code_of_failure(pg), "%s (%s)", message, detail);
    else
        roux_error_set(err, code_of_failure(pg), "%s", message);
    /* A deadlock, or a lock or a slot that could not be had. */
    if (roux_pg_failed_with(pg, "40") || roux_pg_failed_with(pg, "55P03") ||
        roux_pg_failed_with(pg, "53300"))
        roux_error_transient(err, true);
    if (hint && roux_pg_failed_with(pg, "42703"))
        hint_at_capitals(message, hint, err);
    return hint && roux_error_hint(err, "%s", hint);
}

static bool is_marked(const RouxPg *pg)
{
    return !pg->in_user_transaction && !(pg->running_user_sql && pg->user_isolation);
}

bool roux_pg_blame(const RouxPg *pg, const char *lead, const char *sql, RouxError **err)
{
    if (!*pg->failure.sqlstate)
        return false;
    long position = pg->failure.position - g_utf8_strlen(lead, -1);
    if (is_marked(pg))
        position -= (long)strlen(ROUX_PG_MARK);
    if (position < 0 || !g_utf8_validate(sql, -1, NULL))
        return roux_error_sql(err, sql, -1);
    position = MIN(position, g_utf8_strlen(sql, -1));
    return roux_error_sql(err, sql, g_utf8_offset_to_pointer(sql, position) - sql);
}

/* Stopping */

/* False once the connection is lost. */
static bool await_socket(PGconn *server, short events)
{
    struct pollfd watched = {.fd = PQsocket(server), .events = events};
    if (watched.fd < 0)
        return false;
    /* Read even after a time-out: TLS may hold bytes that the socket no longer shows. */
    poll(&watched, 1, ROUX_POLL_MS);
    return PQconsumeInput(server);
}

static void *send_cancel(void *cancel)
{
    char ignored[256];
    PQcancel(cancel, ignored, sizeof ignored);
    PQfreeCancel(cancel);
    return NULL;
}

/* PQcancel blocks for as long as the server is silent, so it gets a thread that can be left. */
static bool cancel_by(PGconn *server, int64_t deadline_us)
{
    PGcancel *cancel = PQgetCancel(server);
    pthread_t thread;
    if (!cancel || pthread_create(&thread, NULL, send_cancel, cancel) != 0) {
        PQfreeCancel(cancel);
        return false;
    }
    while (pthread_tryjoin_np(thread, NULL) != 0) {
        if (g_get_monotonic_time() > deadline_us) {
            pthread_detach(thread);
            return false;
        }
        g_usleep(G_TIME_SPAN_MILLISECOND);
    }
    return true;
}

/* Throws away what has arrived. True once nothing more will. */
static bool discard_results(PGconn *server)
{
    while (!PQisBusy(server)) {
        g_autoptr(PGresult) result = PQgetResult(server);
        if (!result || PQstatus(server) == CONNECTION_BAD)
            return true;
        if (PQresultStatus(result) == PGRES_COPY_IN && PQputCopyEnd(server, "abandoned") != 1)
            return false;
        if (PQresultStatus(result) == PGRES_COPY_OUT) {
            char *row = NULL;
            int length;
            while ((length = PQgetCopyData(server, &row, true)) > 0)
                PQfreemem(row);
            if (length != -1)
                return false;
        }
    }
    return false;
}

/* Waits for the end of the statement, cancelling it from `cancel_at_us` on. */
static void drain(PGconn *server, int64_t cancel_at_us)
{
    int64_t deadline_us = g_get_monotonic_time() + CLEAN_UP_SECONDS * G_TIME_SPAN_SECOND;
    for (;;) {
        int64_t since_us = g_get_monotonic_time();
        if (discard_results(server))
            return;
        int64_t now_us = g_get_monotonic_time();
        deadline_us +=
            now_us - since_us; /* rows already on their way are no fault of the server's */
        bool responsive = now_us < deadline_us;
        if (responsive && now_us >= cancel_at_us) {
            responsive = cancel_by(server, deadline_us);
            cancel_at_us = g_get_monotonic_time() + CANCEL_AGAIN_MS * G_TIME_SPAN_MILLISECOND;
        }
        /* The server notices a closed socket, and libpq then knows that it is lost. */
        if (!responsive)
            shutdown(PQsocket(server), SHUT_RDWR);
        if (!await_socket(server, PQflush(server) == 1 ? POLLIN | POLLOUT : POLLIN))
            return;
    }
}

bool roux_pg_abandon(RouxPg *pg)
{
    drain(pg->server, 0);
    return false;
}

/* Waiting */

static bool await(RouxPg *pg, short events, RouxError **err)
{
    if (!roux_monitor_check(pg->base.monitor, err))
        return roux_pg_abandon(pg);
    return await_socket(pg->server, events) || roux_pg_lost(pg, err);
}

bool roux_pg_receive(RouxPg *pg, RouxError **err)
{
    return await(pg, POLLIN, err);
}

bool roux_pg_flush(RouxPg *pg, RouxError **err)
{
    int pending;
    while ((pending = PQflush(pg->server)) == 1) {
        if (!await(pg, POLLIN | POLLOUT, err))
            return false;
    }
    return pending == 0 || roux_pg_lost(pg, err);
}

bool roux_pg_next(RouxPg *pg, PGresult **result, RouxError **err)
{
    *result = NULL;
    while (PQisBusy(pg->server)) {
        if (!roux_pg_receive(pg, err))
            return false;
    }
    *result = PQgetResult(pg->server);
    if (!*result || PQresultStatus(*result) != PGRES_FATAL_ERROR)
        return true;
    report_failure(pg, *result, err);
    g_clear_pointer(result, PQclear);
    drain(pg->server, INT64_MAX);
    return false;
}

PGresult *roux_pg_finish(RouxPg *pg, RouxError **err)
{
    g_autoptr(PGresult) kept = NULL;
    PGresult *result = NULL;
    while (roux_pg_next(pg, &result, err)) {
        if (!result)
            return g_steal_pointer(&kept);
        if (PQnfields(result) > 0 || PQnfields(kept) == 0) {
            PQclear(kept);
            kept = result;
        } else {
            PQclear(result);
        }
    }
    return NULL;
}

/* Sending */

static bool send_marked(RouxPg *pg, const char *sql, bool single, RouxError **err)
{
    pg->failure.sqlstate[0] = '\0';
    if (!roux_monitor_check(pg->base.monitor, err))
        return false;
    g_autofree char *text = g_strconcat(is_marked(pg) ? ROUX_PG_MARK : "", sql, NULL);
    int sent = single ? PQsendQueryParams(pg->server, text, 0, NULL, NULL, NULL, NULL, 0)
                      : PQsendQuery(pg->server, text);
    return sent ? roux_pg_flush(pg, err) : roux_pg_lost(pg, err);
}

bool roux_pg_send(RouxPg *pg, const char *sql, RouxError **err)
{
    return send_marked(pg, sql, true, err);
}

PGresult *roux_pg_fetch(RouxPg *pg, const char *sql, RouxError **err)
{
    return send_marked(pg, sql, false, err) ? roux_pg_finish(pg, err) : NULL;
}

bool roux_pg_run(RouxPg *pg, const char *sql, RouxError **err)
{
    g_autoptr(PGresult) result = roux_pg_fetch(pg, sql, err);
    return result != NULL;
}

bool roux_pg_clean_up(RouxPg *pg, const char *sql)
{
    RouxMonitor *of_the_work = pg->base.monitor;
    RouxMonitor own = {0};
    roux_monitor_start_timeout(&own, CLEAN_UP_SECONDS);
    pg->base.monitor = &own;
    bool done = roux_pg_run(pg, sql, NULL);
    pg->base.monitor = of_the_work;
    return done;
}

bool roux_pg_roll_back(RouxPg *pg)
{
    PGTransactionStatusType status = PQtransactionStatus(pg->server);
    if (status == PQTRANS_INTRANS || status == PQTRANS_INERROR)
        roux_pg_clean_up(pg, "ROLLBACK");
    pg->in_user_transaction = false;
    return false;
}

bool roux_pg_check_no_transaction(const RouxPg *pg, RouxError **err)
{
    if (!pg->in_user_transaction)
        return true;
    roux_error_set(err, ROUX_ERROR_SQL, "a transaction is still open on this connection");
    return roux_error_hint(err, "End it with COMMIT or ROLLBACK before an output is written.");
}
