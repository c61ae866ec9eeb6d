#include "connectors/trino/statement.h"

#include "base/monitor.h"
#include "connectors/trino/failure.h"

enum { CLEAN_UP_SECONDS = 60 };

static void report_progress(RouxMonitor *monitor, const json_t *stats)
{
    const json_t *percent = json_object_get(stats, "progressPercentage");
    RouxQueryProgress progress = {
        .queued = roux_options_boolean(stats, "queued", false),
        .percent = json_is_number(percent) ? (int)json_number_value(percent) : -1,
        .rows_read = roux_options_integer(stats, "processedRows", 0),
    };
    roux_monitor_report_query(monitor, &progress);
}

static bool read_page(RouxTrinoStatement *self, RouxError **err)
{
    RouxTrino *trino = self->trino;
    const json_t *about = self->page.about;
    const json_t *failure = json_object_get(about, "error");
    if (json_is_object(failure))
        return roux_trino_report_failure(failure, self->shown_sql, err);
    if (!self->columns)
        self->columns = json_incref(json_object_get(about, "columns"));
    self->is_update |= roux_options_text(about, "updateType", NULL) != NULL;
    self->n_written = roux_options_integer(about, "updateCount", self->n_written);
    report_progress(trino->base.monitor, json_object_get(about, "stats"));

    /* Only the lack of a link means the end, whatever state the page claims. */
    const char *link = roux_options_text(about, "nextUri", NULL);
    char *next_url = link ? roux_trino_url_follow(&trino->url, link, err) : NULL;
    if (link && !next_url)
        return false;
    g_free(self->next_url);
    self->next_url = next_url;
    return true;
}

static bool request_page(RouxTrinoStatement *self, RouxTrinoRequest request, RouxError **err)
{
    RouxTrino *trino = self->trino;
    json_decref(self->page.about);
    self->page = (RouxTrinoPage){0};
    if (!roux_trino_http_send(trino->http, request, trino->base.monitor, self->answer, err))
        return false;
    roux_trino_state_update(&trino->state, trino->http);
    if (roux_trino_page_parse(self->answer, &self->page))
        return read_page(self, err);
    roux_error_set(err, ROUX_ERROR_CONNECTION, "the answer from %s is not one of Trino's",
                   trino->url.origin);
    return roux_error_hint(err, "Check the connection's URL, and any proxy on the way.");
}

bool roux_trino_advance(RouxTrinoStatement *self, RouxError **err)
{
    return request_page(self, (RouxTrinoRequest){.url = self->next_url}, err);
}

bool roux_trino_finish(RouxTrinoStatement *self, RouxError **err)
{
    while (self->next_url)
        if (!roux_trino_advance(self, err))
            return false;
    return true;
}

RouxTrinoStatement *roux_trino_start(RouxTrino *trino, const char *sql, RouxTrinoAuthor author,
                                     RouxError **err)
{
    bool is_users = author != ROUX_TRINO_OWN;
    g_autoptr(RouxTrinoStatement) self = g_new(RouxTrinoStatement, 1);
    *self =
        (RouxTrinoStatement){trino, is_users ? g_strdup(sql) : NULL, .answer = g_string_new(NULL)};
    g_autofree char *url = g_strconcat(trino->url.origin, "/v1/statement", NULL);
    g_autoptr(GPtrArray) headers = roux_trino_state_headers(&trino->state, is_users);
    RouxTrinoRequest request = {url, sql, headers, author == ROUX_TRINO_USERS_OTHER};
    bool ok = request_page(self, request, err);
    while (ok && self->next_url && (!self->columns || self->is_update))
        ok = roux_trino_advance(self, err);
    return ok ? g_steal_pointer(&self) : NULL;
}

void roux_trino_statement_free(RouxTrinoStatement *self)
{
    if (!self)
        return;
    if (self->next_url)
        roux_trino_http_delete(self->trino->http, self->next_url);
    roux_monitor_report_query(self->trino->base.monitor, NULL);
    json_decref(self->page.about);
    json_decref(self->columns);
    g_string_free(self->answer, true);
    g_free(self->next_url);
    g_free(self->shown_sql);
    g_free(self);
}

bool roux_trino_run(RouxTrino *trino, const char *sql, RouxError **err)
{
    g_autoptr(RouxTrinoStatement) statement = roux_trino_start(trino, sql, ROUX_TRINO_OWN, err);
    return statement && roux_trino_finish(statement, err);
}

static bool collect_rows(const RouxTrinoPage *page, json_t *rows, RouxError **err)
{
    if (!page->rows)
        return true;
    g_autoptr(json_t) more = json_loadb(page->rows, page->rows_length, JSON_ALLOW_NUL, NULL);
    return json_array_extend(rows, more) == 0 ||
           roux_error_set(err, ROUX_ERROR_CONNECTION, "Trino sent rows that are not a list");
}

json_t *roux_trino_fetch(RouxTrino *trino, const char *sql, RouxError **err)
{
    g_autoptr(RouxTrinoStatement) statement = roux_trino_start(trino, sql, ROUX_TRINO_OWN, err);
    g_autoptr(json_t) rows = json_array();
    bool ok = statement && collect_rows(&statement->page, rows, err);
    while (ok && statement->next_url)
        ok = roux_trino_advance(statement, err) && collect_rows(&statement->page, rows, err);
    return ok ? g_steal_pointer(&rows) : NULL;
}

int64_t roux_trino_count(RouxTrino *trino, const char *sql, RouxError **err)
{
    g_autoptr(json_t) rows = roux_trino_fetch(trino, sql, err);
    return rows ? json_integer_value(json_array_get(json_array_get(rows, 0), 0)) : -1;
}

static bool run_briefly(RouxTrino *trino, const char *sql, RouxTrinoAuthor author, RouxError **err)
{
    if (roux_trino_http_is_lost(trino->http))
        return roux_error_set(err, ROUX_ERROR_CONNECTION, "lost the connection to Trino");
    RouxMonitor brief = {0}, *monitor = trino->base.monitor;
    roux_monitor_start_timeout(&brief, CLEAN_UP_SECONDS);
    trino->base.monitor = &brief;
    RouxTrinoStatement *statement = roux_trino_start(trino, sql, author, err);
    bool ok = statement && roux_trino_finish(statement, err);
    roux_trino_statement_free(statement);
    trino->base.monitor = monitor;
    return ok;
}

bool roux_trino_clean_up(RouxTrino *trino, const char *sql, RouxError **err)
{
    return run_briefly(trino, sql, ROUX_TRINO_OWN, err);
}

void roux_trino_roll_back(RouxTrino *trino)
{
    if (trino->state.transaction)
        run_briefly(trino, "ROLLBACK", ROUX_TRINO_USERS_OTHER, NULL);
}
