#include "schedule/notify.h"

#include <curl/curl.h>

#include "flow/declaration.h"
#include "schedule/child.h"

enum {
    PATIENCE_SECONDS = 30,
    LEAST_SECRET_BYTES = 8, /* a shorter value would be found in texts that never came from it */
};

const char *const roux_receiver_kinds[] = {"command", "url", NULL};

static void replace_in_text(json_t *text, const char *old, const char *new)
{
    g_autoptr(GString) result = g_string_new(json_string_value(text));
    if (g_string_replace(result, old, new, 0))
        json_string_set_nocheck(text, result->str);
}

static void replace(json_t *receivers, const char *old, const char *new)
{
    const json_t *command = json_object_get(receivers, "command");
    for (size_t i = 0; i < json_array_size(command); i++)
        replace_in_text(json_array_get(command, i), old, new);
    replace_in_text(json_object_get(receivers, "url"), old, new);
}

void roux_receivers_hide_environment(json_t *receivers, json_t *environment)
{
    const char *name;
    json_t *value;
    json_object_foreach (environment, name, value) {
        g_autofree char *marker = g_strdup_printf(ROUX_UNSET_FORMAT, name);
        if (json_string_length(value) >= LEAST_SECRET_BYTES)
            replace(receivers, json_string_value(value), marker);
    }
}

static void restore_environment(json_t *receivers)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        g_autofree char *marker = g_strdup_printf(ROUX_UNSET_FORMAT, *name);
        replace(receivers, marker, g_getenv(*name));
    }
}

static bool run_command(RouxChild child, const json_t *command, const char *body, RouxError **err)
{
    g_autofree const char **argv = g_new0(const char *, json_array_size(command) + 1);
    for (size_t i = 0; i < json_array_size(command); i++)
        argv[i] = json_string_value(json_array_get(command, i));
    return roux_child_run_command(child, argv, body, err);
}

static size_t discard(G_GNUC_UNUSED const char *bytes, size_t size, size_t count,
                      G_GNUC_UNUSED void *data)
{
    return size * count;
}

/* libcurl's detailed messages may quote the URL, so only its general ones are used. */
static bool post(const char *url, const char *body, RouxError **err)
{
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "roux/" ROUX_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)PATIENCE_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    CURLcode code = curl_easy_perform(curl);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    if (code != CURLE_OK)
        return roux_error_set(err, ROUX_ERROR_CONNECTION, "%s", curl_easy_strerror(code));
    return status / 100 == 2 || roux_error_set(err, ROUX_ERROR_CONNECTION,
                                               "the server answered with status %ld", status);
}

bool roux_receiver_exists(RouxReceiver receiver)
{
    const json_t *address =
        json_object_get(json_object_get(receiver.options, receiver.option), receiver.kind);
    return json_is_string(address) || json_array_size(address);
}

bool roux_notify(const RouxSchedulerSettings *settings, RouxReceiver receiver,
                 const json_t *message, RouxError **err)
{
    g_autoptr(json_t) receivers =
        json_deep_copy(json_object_get(receiver.options, receiver.option));
    restore_environment(receivers);
    g_autofree char *json = json_dumps(message, JSON_COMPACT | JSON_REAL_PRECISION(15));
    g_autofree char *body = g_strconcat(json, "\n", NULL);
    const json_t *address = json_object_get(receivers, receiver.kind);
    bool is_url = json_is_string(address);
    RouxChild child = {settings, receiver.owner, .timeout_seconds = PATIENCE_SECONDS};
    return (roux_check_env_is_set(address, err) &&
            (is_url ? post(json_string_value(address), body, err)
                    : run_command(child, address, body, err))) ||
           roux_error_wrap(err, "%s's %s", receiver.option, is_url ? "URL" : "command");
}
