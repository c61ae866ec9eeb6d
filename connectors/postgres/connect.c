#include "connectors/postgres/connect.h"

#include <poll.h>
#include <sys/socket.h>

#include "connectors/postgres/lock.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PQconninfoOption, PQconninfoFree)

enum { DEFAULT_CONNECT_SECONDS = 10 };

static const char *option_value(const PQconninfoOption *options, const char *keyword)
{
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        if (strcmp(option->keyword, keyword) == 0)
            return option->val;
    }
    return NULL;
}

/* libpq quotes hosts, ports and names in its messages, and an unescaped character in a password
 * spills the rest of it into one of those. */
static bool may_spill_password(const char *url, const PQconninfoOption *options)
{
    if (g_regex_match_simple("://[^@/?]*:([^@/]*[@/][^?]*@|[^@]*/[^=]*@)", url, G_REGEX_RAW, 0))
        return true;
    const char *port = option_value(options, "port");
    if (port && port[strspn(port, "0123456789,")])
        return true;
    for (const PQconninfoOption *option = options; option->keyword; option++) {
        if (option->val && *option->dispchar != '*' && strstr(option->val, "password="))
            return true;
    }
    return false;
}

static bool check_url(const char *url, RouxError **err)
{
    /* libpq's own account of the fault would quote the URL. */
    g_autoptr(PQconninfoOption) options = PQconninfoParse(url, NULL);
    if (options && !may_spill_password(url, options))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE,
                   "the PostgreSQL URL is malformed, or has a parameter that libpq does not know");
    return roux_error_hint(err, "Write postgresql://user:password@host:port/database?name=value. "
                                "Within a part, write @ as %%40, / as %%2F and %% as %%25.");
}

/* libpq leaves connect_timeout to a caller that polls. 0: no limit. */
static int64_t connect_timeout_us(PGconn *server)
{
    g_autoptr(PQconninfoOption) options = PQconninfo(server);
    const char *given = option_value(options, "connect_timeout");
    int64_t seconds = given ? g_ascii_strtoll(given, NULL, 10) : DEFAULT_CONNECT_SECONDS;
    return CLAMP(seconds, 0, INT_MAX) * G_TIME_SPAN_SECOND;
}

static bool report_silence(const char *host, const char *port, int64_t timeout_us, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_CONNECTION,
                   "cannot connect to PostgreSQL: no answer from \"%s\", port %s, within %d s",
                   host, port, (int)(timeout_us / G_TIME_SPAN_SECOND));
    return roux_error_hint(err, "Check the host and port, or raise connect_timeout in the URL.");
}

static bool report_refusal(PGconn *server, bool create, RouxError **err)
{
    /* Only the verbose form of the message tells the SQLSTATE. */
    const char *verbose = PQerrorMessage(server);
    bool no_database = strstr(verbose, " 3D000: ");
    g_autoptr(GRegex) clutter =
        g_regex_new("(?<=:  )[0-9A-Z]{5}: |\n(LOCATION:|\t)[^\n]*|\n$", 0, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(verbose, -1);
    g_autofree char *reason = g_regex_replace_literal(clutter, valid, -1, 0, "", 0, NULL);

    roux_error_set(err, no_database && !create ? ROUX_ERROR_NOT_FOUND : ROUX_ERROR_CONNECTION,
                   "cannot connect to PostgreSQL: %s", reason);
    roux_error_transient(err, !no_database && !strstr(verbose, " 28P01: ") &&
                                  !strstr(verbose, " 28000: ") &&
                                  !PQconnectionNeedsPassword(server));
    if (no_database)
        return roux_error_hint(err, "Check the name in the URL, or make it with createdb.");
    if (PQconnectionNeedsPassword(server) || PQconnectionUsedPassword(server))
        return roux_error_hint(err, "Give the password in the URL, PGPASSWORD or ~/.pgpass.");
    return roux_error_hint(err, "Check the connection's URL, and that the server is running.");
}

static bool await_connection(RouxPg *pg, bool create, RouxError **err)
{
    PGconn *server = pg->server;
    int64_t timeout_us = connect_timeout_us(server);
    int64_t started_us = g_get_monotonic_time();
    PostgresPollingStatusType state = PGRES_POLLING_WRITING;
    while (PQstatus(server) != CONNECTION_BAD && state != PGRES_POLLING_OK) {
        if (!roux_monitor_check(pg->base.monitor, err))
            return false;
        struct pollfd watched = {.fd = PQsocket(server),
                                 .events = state == PGRES_POLLING_READING ? POLLIN : POLLOUT};
        if (poll(&watched, 1, ROUX_POLL_MS) > 0) {
            state = PQconnectPoll(server);
        } else if (timeout_us && g_get_monotonic_time() - started_us > timeout_us) {
            /* Breaking the socket is the only way to move libpq on to the next address. */
            g_autofree char *host = g_strdup(PQhost(server));
            g_autofree char *port = g_strdup(PQport(server));
            shutdown(watched.fd, SHUT_RDWR);
            state = PQconnectPoll(server);
            if (state == PGRES_POLLING_FAILED)
                return report_silence(host, port, timeout_us, err);
            started_us = g_get_monotonic_time();
        }
    }
    return state == PGRES_POLLING_OK || report_refusal(server, create, err);
}

static void hear_notice(void *data, const PGresult *notice)
{
    RouxPg *pg = data;
    if (!pg->running_user_sql)
        return;
    if (g_strcmp0(PQresultErrorField(notice, PG_DIAG_SQLSTATE), "42622") == 0)
        pg->name_was_cut = true;
    const char *message = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
    if (message)
        roux_monitor_notice(pg->base.monitor, "%s", message);
}

static bool connect_to(RouxPg *pg, const char *url, bool create, RouxError **err)
{
    /* The URL overrides what comes before it, and is overridden by what follows. */
    const char *keywords[] = {"fallback_application_name", "dbname", "client_encoding", NULL};
    const char *values[] = {"roux", url, "UTF8", NULL};
    pg->server = PQconnectStartParams(keywords, values, true);
    if (!pg->server)
        return roux_error_set(err, ROUX_ERROR_LIMIT, "out of memory");
    PQsetNoticeReceiver(pg->server, hear_notice, pg);
    PQsetErrorVerbosity(pg->server, PQERRORS_VERBOSE);
    if (!await_connection(pg, create, err))
        return false;
    PQsetErrorVerbosity(pg->server, PQERRORS_TERSE);
    return PQsetnonblocking(pg->server, true) == 0 || roux_pg_lost(pg, err);
}

static bool configure(RouxPg *pg, const char *schema, RouxError **err)
{
    g_autoptr(GString) sql = g_string_new(
        ROUX_PG_FIXED_SETTINGS
        "SET TimeZone = 'UTC'; SET IntervalStyle = postgres; SET extra_float_digits = 3;"
        "SET bytea_output = hex; SET client_min_messages = notice;"
        "SET default_transaction_isolation = 'read committed';");
    if (pg->read_only)
        g_string_append(sql, "SET default_transaction_read_only = on;");
    if (schema)
        roux_pg_append(sql,
                       "SELECT set_config('search_path', concat_ws(', ', quote_ident(%L),"
                       " nullif(current_setting('search_path'), '')), false);",
                       schema);
    g_string_append(sql, "SELECT current_schema()");
    g_autoptr(PGresult) current = roux_pg_fetch(pg, sql->str, err);
    if (!current)
        return false;
    if (!schema)
        schema = PQgetisnull(current, 0, 0) ? "public" : PQgetvalue(current, 0, 0);
    pg->base.default_schema = pg->default_schema = g_strdup(schema);
    pg->base.version = PQparameterStatus(pg->server, "server_version");

    /* Ends a killed client's query, and so frees its locks. Not every server has it. */
    if (PQserverVersion(pg->server) >= 140000)
        roux_pg_clean_up(pg, "SET client_connection_check_interval = 250");
    return true;
}

static const RouxGuarantees guarantees = {
    .whole_swap = true,
    .one_commit = true,
    .shared_locks = true,
    .guards_attachments = true,
    .enforces_read_only = true,
    .amends = true,
};

RouxConn *roux_pg_open(const RouxConnSettings *settings, bool create, RouxMonitor *monitor,
                       RouxError **err)
{
    if (!check_url(settings->url, err) ||
        (settings->schema && !roux_pg_check_name(settings->schema, err)))
        return NULL;
    RouxPg *pg = g_new0(RouxPg, 1);
    pg->base.dialect = &roux_postgres_dialect;
    pg->base.server = roux_postgres_dialect.name;
    pg->base.guarantees = guarantees;
    pg->base.monitor = monitor;
    pg->read_only = settings->read_only;
    pg->is_for_role = settings->is_for_role;
    pg->outputs = g_ptr_array_new_with_free_func(roux_pg_output_free);
    if (connect_to(pg, settings->url, create, err) && configure(pg, settings->schema, err))
        return &pg->base;
    roux_pg_close(&pg->base);
    return NULL;
}

void roux_pg_close(RouxConn *conn)
{
    RouxPg *pg = (RouxPg *)conn;
    PQfinish(pg->server);
    g_ptr_array_unref(pg->outputs);
    g_free(pg->default_schema);
    g_free(pg);
}
