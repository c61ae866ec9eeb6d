#include "connectors/leaves/calls.h"

#include <curl/curl.h>

enum { HTTP_OK = 200, HTTP_UNAUTHORIZED = 401, HTTP_NOT_FOUND = 404 };

typedef struct {
    RouxLeafCall call;
    CURL *curl; /* NULL once it has ended */
    GString *sent, *received;
    int64_t timeout_ms;
} Call;

struct RouxLeafCalls {
    CURLM *multi;
    struct curl_slist *headers;
    RouxMonitor *monitor;
    GPtrArray *calls;
    size_t n_under_way;
};

RouxLeafCalls *roux_leaf_calls_new(const char *token, RouxMonitor *monitor)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", token, NULL);
    /* A leaf that is told to stop waits for its connections, so none is kept. */
    const char *headers[] = {authorization, "Content-Type: application/octet-stream",
                             "Connection: close"};
    RouxLeafCalls *self = g_new(RouxLeafCalls, 1);
    *self = (RouxLeafCalls){curl_multi_init(), NULL, monitor, g_ptr_array_new(), 0};
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        self->headers = curl_slist_append(self->headers, headers[i]);
    return self;
}

static void hang_up(RouxLeafCalls *self, Call *call)
{
    if (!call->curl)
        return;
    curl_multi_remove_handle(self->multi, call->curl);
    curl_easy_cleanup(g_steal_pointer(&call->curl));
    g_string_free(call->sent, true);
    self->n_under_way--;
}

void roux_leaf_calls_free(RouxLeafCalls *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->calls->len; i++) {
        Call *call = self->calls->pdata[i];
        hang_up(self, call);
        json_decref(call->call.answer.head);
        roux_error_free(call->call.error);
        g_string_free(call->received, true);
        g_free(call);
    }
    g_ptr_array_unref(self->calls);
    curl_multi_cleanup(self->multi);
    curl_slist_free_all(self->headers);
    g_free(self);
    curl_global_cleanup();
}

static size_t keep_bytes(const char *bytes, G_GNUC_UNUSED size_t one, size_t length, void *data)
{
    GString *received = data;
    if (received->len + length > (size_t)ROUX_MAX_LEAF_ANSWER_MB << 20)
        return 0;
    g_string_append_len(received, bytes, (gssize)length);
    return length;
}

const RouxLeafCall *roux_leaf_calls_start(RouxLeafCalls *self, const char *url,
                                          RouxLeafRequest request)
{
    CURL *curl = curl_easy_init();
    Call *call = g_new(Call, 1);
    *call = (Call){{.url = url},
                   curl,
                   roux_leaf_message_write(request.head, request.bytes),
                   g_string_new(NULL),
                   request.timeout_ms};
    g_autofree char *address = g_build_path("/", url, ROUX_LEAF_PATH, request.action, NULL);
    const char *ca_file = g_getenv("ROUX_LEAF_CA_FILE");
    curl_easy_setopt(curl, CURLOPT_URL, address);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, self->headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, call->sent->str);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->sent->len);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, call->received);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)request.timeout_ms);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, call);
    if (ca_file && *ca_file)
        curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
    curl_multi_add_handle(self->multi, curl);
    g_ptr_array_add(self->calls, call);
    self->n_under_way++;
    return &call->call;
}

const RouxLeafCall *roux_leaf_calls_at(const RouxLeafCalls *self, size_t number)
{
    return self->calls->pdata[number];
}

static bool read_answer(Call *call, CURLcode code, long status, RouxError **err)
{
    if (code == CURLE_OPERATION_TIMEDOUT)
        return roux_error_set(err, ROUX_ERROR_CONNECTION, "it did not answer within %gs",
                              (double)call->timeout_ms / 1000);
    if (code == CURLE_COULDNT_CONNECT)
        return roux_error_set(err, ROUX_ERROR_CONNECTION, "it cannot be reached");
    if (code == CURLE_WRITE_ERROR) {
        roux_error_set(err, ROUX_ERROR_LIMIT, "a leaf's answer is past the limit of %d MB",
                       ROUX_MAX_LEAF_ANSWER_MB);
        return roux_error_hint(err, "Narrow the filter, or group by less.");
    }
    if (status == HTTP_UNAUTHORIZED)
        return roux_error_set(err, ROUX_ERROR_CONNECTION, "it refuses the token");
    if (status == HTTP_NOT_FOUND)
        return roux_error_set(err, ROUX_ERROR_CONNECTION, "it is no leaf of this version of Roux");
    if (code != CURLE_OK)
        return roux_error_set(err, ROUX_ERROR_CONNECTION, "%s", curl_easy_strerror(code));
    if (status != HTTP_OK)
        return roux_error_set(err, ROUX_ERROR_CONNECTION, "it answered with status %ld", status);
    if (!roux_leaf_message_read(call->received, &call->call.answer, err))
        return false;
    const json_t *error = json_object_get(call->call.answer.head, "error");
    return !error || roux_leaf_error_read(error, err);
}

static const RouxLeafCall *conclude(RouxLeafCalls *self, CURL *curl, CURLcode code)
{
    Call *call = NULL;
    long status = 0, n_sent = 0;
    curl_easy_getinfo(curl, CURLINFO_PRIVATE, &call);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &n_sent);
    if (!read_answer(call, code, status, &call->call.error))
        call->call.is_in_doubt = n_sent && !call->call.answer.head && status != HTTP_UNAUTHORIZED;
    hang_up(self, call);
    return &call->call;
}

RouxRead roux_leaf_calls_next(RouxLeafCalls *self, const RouxLeafCall **ended, RouxError **err)
{
    while (self->n_under_way) {
        if (!roux_monitor_check(self->monitor, err))
            return ROUX_READ_FAILED;
        curl_multi_perform(self->multi, &(int){0});
        const CURLMsg *news = curl_multi_info_read(self->multi, &(int){0});
        if (news) {
            *ended = conclude(self, news->easy_handle, news->data.result);
            return ROUX_READ_BATCH;
        }
        curl_multi_poll(self->multi, NULL, 0, ROUX_POLL_MS, NULL);
    }
    return ROUX_READ_END;
}

bool roux_leaf_calls_wait(RouxLeafCalls *self, RouxError **err)
{
    RouxRead read;
    for (const RouxLeafCall *ended;
         (read = roux_leaf_calls_next(self, &ended, err)) == ROUX_READ_BATCH;)
        continue;
    return read == ROUX_READ_END;
}

RouxLeafCalls *roux_fleet_ask_all(const RouxFleet *fleet, RouxLeafRequest request,
                                  RouxMonitor *monitor, RouxError **err)
{
    g_autoptr(RouxLeafCalls) calls = roux_leaf_calls_new(fleet->token, monitor);
    for (size_t i = 0; i < fleet->n_leaves; i++)
        roux_leaf_calls_start(calls, roux_fleet_url(fleet, i), request);
    return roux_leaf_calls_wait(calls, err) ? g_steal_pointer(&calls) : NULL;
}

RouxLeafCalls *roux_fleet_ask_live(const RouxFleet *fleet, RouxLeafRequest request,
                                   RouxMonitor *monitor, RouxError **err)
{
    RouxLeafRequest greeting = {"tables", request.head, NULL, fleet->deadline_ms};
    g_autoptr(RouxLeafCalls) calls = roux_fleet_ask_all(fleet, greeting, monitor, err);
    for (size_t i = 0; calls && i < fleet->n_leaves; i++) {
        const RouxLeafCall *greeted = roux_leaf_calls_at(calls, i);
        if (greeted->error)
            continue;
        roux_leaf_calls_start(calls, greeted->url, request);
        /* It takes the greeting's place. */
        void **all = calls->calls->pdata, *first = all[i];
        all[i] = all[calls->calls->len - 1];
        all[calls->calls->len - 1] = first;
    }
    return calls && roux_leaf_calls_wait(calls, err) ? g_steal_pointer(&calls) : NULL;
}

bool roux_leaf_call_check(const RouxLeafCall *call, RouxError **err)
{
    if (!call->error)
        return true;
    roux_error_take(err, roux_error_copy(call->error));
    if (call->error->code == ROUX_ERROR_CONNECTION) {
        roux_error_transient(err, true);
        roux_error_hint(err, "Check that \"roux events leaf\" runs there, with the same token.");
    }
    return roux_error_wrap(err, "leaf %s", call->url);
}

void roux_leaf_tell_left_out(const char *url, const char *reason, RouxMonitor *monitor)
{
    roux_monitor_notice(monitor, "leaf %s is left out: %s", url, reason);
}
