/* A query for a program that embeds Roux: a reader that owns the session from which it reads. */
#include "api/caller.h"
#include "base/plain_locale.h"
#include "base/reader.h"
#include "base/value.h"
#include "build/statement.h"

typedef struct {
    RouxReader reader;
    RouxReader *rows;
    RouxCallerMonitor caller;
    RouxSession session;
} SessionReader;

static RouxRead session_next(RouxReader *reader, const RouxBatch **batch, RouxError **err)
{
    ROUX_USE_PLAIN_LOCALE();
    SessionReader *self = (SessionReader *)reader;
    RouxError *error = NULL;
    RouxRead read = roux_monitor_check(&self->caller.monitor, &error)
                        ? roux_reader_next(self->rows, batch, &error)
                        : ROUX_READ_FAILED;
    roux_error_take(err, error);
    return read;
}

static void session_close(RouxReader *reader)
{
    SessionReader *self = (SessionReader *)reader;
    roux_reader_close(self->rows);
    roux_session_clear(&self->session, false);
    roux_warehouse_free(self->session.warehouse);
    g_free(self);
}

static bool check_params(const RouxQueryOptions *options, RouxError **err)
{
    for (size_t i = 0; i < options->n_params; i++) {
        const RouxParam *param = &options->params[i];
        if (!param->name)
            return roux_error_set(err, ROUX_ERROR_USAGE, "parameter %zu has no name", i + 1);
        if (!roux_value_check(&param->value, err))
            return roux_error_wrap(err, "parameter :%s", param->name);
    }
    return true;
}

static RouxReader *ask(RouxSession *session, const char *sql, const RouxQueryOptions *options,
                       RouxError **err)
{
    RouxQuery query = {.sql.text = sql,
                       .n_params = options->n_params,
                       .params = options->params,
                       .connection = options->connection};
    g_autoptr(GPtrArray) statements = roux_session_scan(session, &query, err);
    const RouxStatement *statement =
        statements ? roux_only_statement(statements, &query, err) : NULL;
    RouxReader *rows = statement ? roux_session_ask(session, &query, statement, err) : NULL;
    return options->may_be_unsettled ? rows : roux_reader_settle_take(rows, NULL, err);
}

RouxReader *roux_flow_query(const RouxFlow *flow, const char *sql, const RouxQueryOptions *options,
                            RouxError **err)
{
    ROUX_USE_PLAIN_LOCALE();
    RouxQueryOptions given;
    if (!roux_sized_copy(&given, sizeof given, options, "RouxQueryOptions", err) ||
        !check_params(&given, err))
        return NULL;
    SessionReader *self = g_new0(SessionReader, 1);
    roux_caller_monitor_init(&self->caller, given.cancel, given.on_message, given.data);
    self->session = (RouxSession){.warehouse = roux_warehouse_new(flow),
                                  .monitor = &self->caller.monitor,
                                  .access = ROUX_ACCESS_QUERY,
                                  .now_us = given.now_us ? given.now_us : g_get_real_time()};
    RouxError *error = NULL;
    self->rows = ask(&self->session, sql, &given, &error);
    if (!self->rows) {
        session_close(&self->reader);
        roux_error_take(err, error);
        return NULL;
    }
    self->reader =
        (RouxReader){self->rows->schema, self->rows->unsettled, session_next, session_close};
    return &self->reader;
}
