#include "server/delivery.h"

#include "base/mutex.h"
#include "connectors/events/append.h"
#include "server/permits.h"
#include "server/request.h"

#define KEY_HEADER "Idempotency-Key"

enum { MAX_KEY_BYTES = 255, RETRY_SECONDS = 1 };

struct RouxDock {
    RouxPermits *permits;
    RouxUnpackers *unpackers;
    RouxAppender *appender;
    pthread_mutex_t mutex;
    size_t n_deliveries, n_bytes;
};

struct RouxDelivery {
    RouxDock *dock;
    size_t n_bytes;
    json_t *permit;
    bool is_zipped;
};

RouxDock *roux_dock_new(void)
{
    RouxDock *self = g_new(RouxDock, 1);
    *self = (RouxDock){roux_permits_new(), roux_unpackers_new(), .appender = roux_appender_new()};
    pthread_mutex_init(&self->mutex, NULL);
    return self;
}

void roux_dock_free(RouxDock *self)
{
    roux_appender_free(self->appender);
    roux_unpackers_free(self->unpackers);
    roux_permits_free(self->permits);
    pthread_mutex_destroy(&self->mutex);
    g_free(self);
}

static void ask_for_patience(RouxRequest *request)
{
    request->answer.status = MHD_HTTP_TOO_MANY_REQUESTS;
    roux_request_add_header(request, MHD_HTTP_HEADER_RETRY_AFTER, "%d", RETRY_SECONDS);
}

static bool fail_for_room(RouxRequest *request, RouxError **err)
{
    ask_for_patience(request);
    roux_error_set(err, ROUX_ERROR_LIMIT, "the server is taking all the events that it can");
    return roux_error_hint(err, "Nothing was added. Send the batch again.");
}

static bool enter(RouxRequest *request, RouxError **err)
{
    RouxDock *dock = request->server->dock;
    ROUX_HOLD_MUTEX(&dock->mutex);
    if (dock->n_deliveries == ROUX_MAX_DELIVERIES)
        return fail_for_room(request, err);
    dock->n_deliveries++;
    request->delivery = g_memdup2(&(RouxDelivery){.dock = dock}, sizeof(RouxDelivery));
    return true;
}

bool roux_delivery_hold(RouxRequest *request, size_t n_bytes, RouxError **err)
{
    RouxDelivery *self = request->delivery;
    if (n_bytes <= self->n_bytes)
        return true;
    ROUX_HOLD_MUTEX(&self->dock->mutex);
    size_t n_of_others = self->dock->n_bytes - self->n_bytes;
    if (n_of_others && n_of_others + n_bytes > (size_t)ROUX_DELIVERIES_MB << 20)
        return fail_for_room(request, err);
    self->dock->n_bytes = n_of_others + n_bytes;
    self->n_bytes = n_bytes;
    return true;
}

void roux_delivery_free(RouxDelivery *self)
{
    if (!self)
        return;
    pthread_mutex_lock(&self->dock->mutex);
    self->dock->n_deliveries--;
    self->dock->n_bytes -= self->n_bytes;
    pthread_mutex_unlock(&self->dock->mutex);
    json_decref(self->permit);
    g_free(self);
}

static bool read_headers(RouxRequest *request, RouxError **err)
{
    const char *key = roux_request_header(request, KEY_HEADER);
    if (key && (!*key || strlen(key) > MAX_KEY_BYTES || !g_str_is_ascii(key)))
        return roux_error_set(err, ROUX_ERROR_USAGE,
                              "an " KEY_HEADER " has 1 to %d characters of ASCII", MAX_KEY_BYTES);
    const char *encoding = roux_request_header(request, MHD_HTTP_HEADER_CONTENT_ENCODING);
    request->delivery->is_zipped = encoding && g_ascii_strcasecmp(encoding, "gzip") == 0;
    if (!encoding || request->delivery->is_zipped || g_ascii_strcasecmp(encoding, "identity") == 0)
        return true;
    roux_request_refuse(request, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE, err,
                        "that Content-Encoding cannot be read");
    return roux_error_hint(err, "Use gzip, or none.");
}

bool roux_delivery_begin(RouxRequest *request, RouxError **err)
{
    if (!enter(request, err))
        return false;
    request->delivery->permit = roux_permits_get(request->server->dock->permits, request, err);
    return request->delivery->permit && read_headers(request, err);
}

static bool append(RouxRequest *request, const RouxLoad *load, bool *is_repeat, RouxError **err)
{
    const json_t *permit = request->delivery->permit;
    RouxConnSettings settings = {.url = roux_options_text(permit, "url", ""),
                                 .base_dir = roux_options_text(permit, "base_dir", NULL),
                                 .options = json_object_get(permit, "options")};
    RouxEventBatch batch = {load->blocks, roux_request_header(request, KEY_HEADER), load->digest,
                            load->rejects};
    RouxAppended outcome = roux_events_append(request->server->dock->appender, &settings,
                                              roux_options_text(permit, "table", ""), &batch, err);
    if (outcome == ROUX_APPEND_BUSY)
        ask_for_patience(request);
    if (outcome == ROUX_APPEND_KEY_TAKEN)
        request->answer.status = MHD_HTTP_CONFLICT;
    *is_repeat = outcome == ROUX_APPEND_REPEATED;
    return outcome == ROUX_APPEND_ADDED || *is_repeat;
}

bool roux_delivery_store(RouxRequest *request, RouxLoad *load, bool *is_repeat, RouxError **err)
{
    const RouxServer *server = request->server;
    load->is_zipped = request->delivery->is_zipped;
    if (!load->is_otlp)
        load->time_field = roux_options_text(request->delivery->permit, "time", NULL);
    load->now_us = roux_server_now_us(server);
    if (!roux_unpack(server->dock->unpackers, request->body, load, err)) {
        request->answer.status = load->is_too_large ? MHD_HTTP_CONTENT_TOO_LARGE : 0;
        return false;
    }
    g_string_free(request->body, true);
    request->body = g_string_new(NULL);
    size_t n_bytes = load->rejects->len;
    for (size_t i = 0; i < load->blocks->len; i++)
        n_bytes += g_bytes_get_size(load->blocks->pdata[i]);
    bool is_all_bad = load->counts.n_bad && !load->counts.n_good;
    return is_all_bad ||
           (roux_delivery_hold(request, n_bytes, err) && append(request, load, is_repeat, err));
}
