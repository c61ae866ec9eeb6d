#include "connectors/trino/http.h"

#include <curl/curl.h>
#include <string.h>

#include "base/monitor.h"
#include "base/text.h"

typedef struct curl_slist HeaderList;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeaderList, curl_slist_free_all)

enum { CONNECT_SECONDS = 10, DELETE_SECONDS = 10, SILENCE_SECONDS = 120 };
enum { FIRST_PAUSE_MS = 50, LONGEST_PAUSE_MS = 2000 };
enum { MAX_ANSWER_BYTES = 256 << 20, MAX_QUOTED_BYTES = 300 };

struct RouxTrinoHttp {
    const RouxTrinoUrl *url;
    CURLM *multi; /* lets a transfer be left at any moment */
    CURL *curl;
    char *credentials; /* as they are sent; may be NULL */
    char failure[CURL_ERROR_SIZE];
    bool has_answered, is_lost;
};

/* How one try ended. */
typedef struct {
    CURLcode code;
    long status;
    bool may_have_arrived;
} Attempt;

RouxTrinoHttp *roux_trino_http_new(const RouxTrinoUrl *url)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    RouxTrinoHttp *http = g_new(RouxTrinoHttp, 1);
    *http = (RouxTrinoHttp){.url = url, .multi = curl_multi_init(), .curl = curl_easy_init()};
    g_autofree char *login = g_strconcat(url->user ? url->user : "", ":", url->password, NULL);
    http->credentials =
        url->password ? g_base64_encode((guchar *)login, strlen(login)) : g_strdup(url->token);
    return http;
}

void roux_trino_http_free(RouxTrinoHttp *http)
{
    if (!http)
        return;
    curl_easy_cleanup(http->curl);
    curl_multi_cleanup(http->multi);
    g_free(http->credentials);
    g_free(http);
}

/* One try */

static size_t keep_bytes(char *bytes, G_GNUC_UNUSED size_t one, size_t length, void *data)
{
    GString *answer = data;
    if (answer->len + length > MAX_ANSWER_BYTES)
        return 0;
    g_string_append_len(answer, bytes, (gssize)length);
    return length;
}

static HeaderList *list_headers(const RouxTrinoHttp *http, const GPtrArray *more)
{
    HeaderList *list = curl_slist_append(NULL, "Content-Type: text/plain; charset=utf-8");
    list = curl_slist_append(list, "Expect:");
    if (http->url->user) {
        g_autofree char *user = g_strconcat("X-Trino-User: ", http->url->user, NULL);
        list = curl_slist_append(list, user);
    }
    if (http->credentials) {
        g_autofree char *authorization = g_strconcat(
            "Authorization: ", http->url->token ? "Bearer " : "Basic ", http->credentials, NULL);
        list = curl_slist_append(list, authorization);
    }
    for (guint i = 0; more && i < more->len; i++)
        list = curl_slist_append(list, more->pdata[i]);
    return list;
}

static void configure(RouxTrinoHttp *http, const char *url, HeaderList *headers, GString *answer)
{
    CURL *curl = http->curl;
    curl_easy_reset(curl);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "roux/" ROUX_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_bytes);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, answer);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, http->failure);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_SECONDS);
    if (http->url->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, http->url->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

/* False only if the monitor stopped it. */
static bool transfer(RouxTrinoHttp *http, RouxMonitor *monitor, Attempt *attempt, RouxError **err)
{
    curl_multi_add_handle(http->multi, http->curl);
    int n_running = 0, n_messages = 0;
    bool may_go_on = true;
    while (may_go_on && curl_multi_perform(http->multi, &n_running) == CURLM_OK && n_running) {
        curl_multi_poll(http->multi, NULL, 0, ROUX_POLL_MS, NULL);
        may_go_on = roux_monitor_check(monitor, err);
    }
    const CURLMsg *done = curl_multi_info_read(http->multi, &n_messages);
    attempt->code = done ? done->data.result : CURLE_ABORTED_BY_CALLBACK;
    curl_multi_remove_handle(http->multi, http->curl);

    long n_bytes_sent = 0;
    curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &attempt->status);
    curl_easy_getinfo(http->curl, CURLINFO_REQUEST_SIZE, &n_bytes_sent);
    attempt->may_have_arrived = n_bytes_sent > 0 && attempt->status != 429;
    return may_go_on;
}

/* Failures */

/* A server that has never answered is not waited for: its address is more likely wrong. */
static bool may_pass(const RouxTrinoHttp *http, Attempt attempt)
{
    switch (attempt.code) {
    case CURLE_OK:
        return attempt.status == 200 || attempt.status == 429 ||
               (attempt.status >= 502 && attempt.status <= 504);
    case CURLE_PARTIAL_FILE:
        return true;
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
        return http->has_answered;
    default:
        return false;
    }
}

static char *describe(const RouxTrinoHttp *http, Attempt attempt, GString *answer)
{
    if (attempt.code == CURLE_WRITE_ERROR)
        return g_strdup_printf("a page of rows is larger than %d MB", MAX_ANSWER_BYTES >> 20);
    if (attempt.code != CURLE_OK)
        return g_strdup(*http->failure ? http->failure : curl_easy_strerror(attempt.code));
    GString *text = g_string_new(NULL);
    g_string_printf(text, answer->len ? "HTTP %ld" : "HTTP %ld with no content", attempt.status);
    /* Whatever refuses a signed request may be quoting it. */
    if (answer->len && !http->credentials && *answer->str != '<') {
        g_string_append(text, ", ");
        roux_append_printable(text, answer->str,
                              MIN(strcspn(answer->str, "\r\n"), MAX_QUOTED_BYTES));
    }
    return g_string_free(text, false);
}

static const char *advise(const RouxTrinoHttp *http, Attempt attempt)
{
    if (attempt.code == CURLE_PEER_FAILED_VERIFICATION || attempt.code == CURLE_SSL_CACERT_BADFILE)
        return "Use the host that the certificate names, and give its issuer's PEM file as "
               "?ca_file=PATH in the URL.";
    if (attempt.status == 401 || attempt.status == 403)
        return http->credentials ? "Check the user, and the password or token, in the URL."
                                 : "Sign in with trino+https://user:password@… or with ?token=….";
    if (http->has_answered && (attempt.status == 404 || attempt.status == 410))
        return "It no longer knows the query. It was restarted, or the rows went unread for longer "
               "than its query.client.timeout.";
    return "Check the connection's URL, and that the coordinator is running.";
}

static bool fail(const RouxTrinoHttp *http, Attempt attempt, GString *answer, RouxError **err)
{
    g_autofree char *reason = describe(http, attempt, answer);
    const char *fault = attempt.status == 401      ? "cannot sign in to"
                        : attempt.code == CURLE_OK ? "got an error from"
                        : http->has_answered       ? "lost the connection to"
                                                   : "cannot connect to";
    roux_error_set(err, ROUX_ERROR_CONNECTION, "%s Trino at %s: %s", fault, http->url->origin,
                   reason);
    bool is_refusal = attempt.status >= 400 && attempt.status < 500 && attempt.status != 429;
    roux_error_transient(err, !is_refusal && attempt.code != CURLE_PEER_FAILED_VERIFICATION);
    return roux_error_hint(err, "%s", advise(http, attempt));
}

static bool fail_in_doubt(const RouxTrinoHttp *http, Attempt attempt, GString *answer,
                          RouxError **err)
{
    g_autofree char *reason = describe(http, attempt, answer);
    roux_error_set(err, ROUX_ERROR_CONNECTION, "Trino at %s did not confirm the statement: %s",
                   http->url->origin, reason);
    roux_error_transient(err, false);
    return roux_error_hint(err, "It was not sent again, as that could write twice. See whether it "
                                "ran before you repeat it.");
}

/* Retries */

static int64_t pause_us(const RouxTrinoHttp *http, int n_failures)
{
    curl_off_t asked_seconds = 0;
    curl_easy_getinfo(http->curl, CURLINFO_RETRY_AFTER, &asked_seconds);
    int own_ms = MIN(FIRST_PAUSE_MS << MIN(n_failures, 8), LONGEST_PAUSE_MS);
    return MAX(MIN(asked_seconds, INT_MAX) * G_TIME_SPAN_SECOND, own_ms * G_TIME_SPAN_MILLISECOND);
}

static bool sleep_until(int64_t until_us, RouxMonitor *monitor, RouxError **err)
{
    for (int attempt = 0; g_get_monotonic_time() < until_us; attempt++)
        if (!roux_monitor_pause(monitor, attempt, err))
            return false;
    return true;
}

static bool persist(RouxTrinoHttp *http, RouxTrinoRequest request, RouxMonitor *monitor,
                    GString *answer, RouxError **err)
{
    int64_t give_up_us = 0;
    for (int n_failures = 0;; n_failures++) {
        Attempt attempt = {0};
        g_string_truncate(answer, 0);
        if (!transfer(http, monitor, &attempt, err))
            return false;
        if (attempt.code == CURLE_OK && attempt.status == 200 && answer->len)
            return true;
        if (!may_pass(http, attempt))
            return fail(http, attempt, answer, err);
        if (request.only_once && attempt.may_have_arrived)
            return fail_in_doubt(http, attempt, answer, err);

        int64_t now_us = g_get_monotonic_time(), again_us = now_us + pause_us(http, n_failures);
        if (n_failures == 0)
            give_up_us = now_us + http->url->retry_seconds * G_TIME_SPAN_SECOND;
        http->is_lost = again_us > give_up_us;
        if (http->is_lost)
            return fail(http, attempt, answer, err);
        if (!sleep_until(again_us, monitor, err))
            return false;
    }
}

bool roux_trino_http_send(RouxTrinoHttp *http, RouxTrinoRequest request, RouxMonitor *monitor,
                          GString *answer, RouxError **err)
{
    if (!roux_monitor_check(monitor, err))
        return false;
    g_autoptr(HeaderList) headers = list_headers(http, request.headers);
    configure(http, request.url, headers, answer);
    if (request.body)
        curl_easy_setopt(http->curl, CURLOPT_POSTFIELDS, request.body);
    /* When a connection that it has used before goes dead, libcurl sends the request again. */
    curl_easy_setopt(http->curl, CURLOPT_FRESH_CONNECT, (long)request.only_once);
    http->is_lost = false;
    bool answered = persist(http, request, monitor, answer, err);
    http->has_answered |= answered;
    return answered;
}

void roux_trino_http_delete(RouxTrinoHttp *http, const char *url)
{
    g_autoptr(HeaderList) headers = list_headers(http, NULL);
    g_autoptr(GString) answer = g_string_new(NULL);
    configure(http, url, headers, answer);
    curl_easy_setopt(http->curl, CURLOPT_CUSTOMREQUEST, "DELETE");
    curl_easy_setopt(http->curl, CURLOPT_TIMEOUT, (long)DELETE_SECONDS);
    transfer(http, NULL, &(Attempt){0}, NULL);
}

const char *roux_trino_http_header(const RouxTrinoHttp *http, const char *name, size_t index)
{
    struct curl_header *header = NULL;
    bool found = curl_easy_header(http->curl, name, index, CURLH_HEADER, -1, &header) == CURLHE_OK;
    return found ? header->value : NULL;
}

bool roux_trino_http_is_lost(const RouxTrinoHttp *http)
{
    return http->is_lost;
}
