#include "schedule/alert.h"

#include <curl/curl.h>
#include <string.h>

#include "flow/declaration.h"
#include "schedule/child.h"

enum {
    ALERT_SECONDS = 30,
    LEAST_SECRET_BYTES = 8, /* a shorter value would be found in texts that never came from it */
};

static void replace_in_text(json_t *text, const char *old, const char *new)
{
    g_autoptr(GString) result = g_string_new(json_string_value(text));
    if (g_string_replace(result, old, new, 0))
        json_string_set_nocheck(text, result->str);
}

static void replace(json_t *alert, const char *old, const char *new)
{
    const json_t *command = json_object_get(alert, "command");
    for (size_t i = 0; i < json_array_size(command); i++)
        replace_in_text(json_array_get(command, i), old, new);
    replace_in_text(json_object_get(alert, "url"), old, new);
}

void roux_alert_hide_environment(json_t *alert, json_t *environment)
{
    const char *name;
    json_t *value;
    json_object_foreach (environment, name, value) {
        g_autofree char *marker = g_strdup_printf(ROUX_UNSET_FORMAT, name);
        if (json_string_length(value) >= LEAST_SECRET_BYTES)
            replace(alert, json_string_value(value), marker);
    }
}

static void restore_environment(json_t *alert)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++) {
        g_autofree char *marker = g_strdup_printf(ROUX_UNSET_FORMAT, *name);
        replace(alert, marker, g_getenv(*name));
    }
}

static bool run_command(RouxChild child, const json_t *command, const char *body, RouxError **err)
{
    g_autofree const char **argv = g_new0(const char *, json_array_size(command) + 1);
    for (size_t i = 0; i < json_array_size(command); i++)
        argv[i] = json_string_value(json_array_get(command, i));
    return (roux_check_env_is_set(command, err) &&
            roux_child_run_command(child, argv, body, err)) ||
           roux_error_wrap(err, "on_failure's command");
}

static size_t discard(const char *bytes, size_t size, size_t count, void *data)
{
    (void)bytes;
    (void)data;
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
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)ALERT_SECONDS);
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

static bool call_url(const json_t *url, const char *body, RouxError **err)
{
    return (roux_check_env_is_set(url, err) && post(json_string_value(url), body, err)) ||
           roux_error_wrap(err, "on_failure's URL");
}

static void log_error(RouxChild child, RouxError **err)
{
    g_autofree char *text = roux_error_format(*err);
    child.settings->log(child.settings->data, child.schedule, true, text);
    g_clear_pointer(err, roux_error_free);
}

void roux_alert_send(const RouxSchedulerSettings *settings, const RouxSchedule *schedule,
                     const json_t *report)
{
    g_autoptr(json_t) alert = json_deep_copy(json_object_get(schedule->options, "on_failure"));
    restore_environment(alert);
    g_autofree char *json = json_dumps(report, JSON_COMPACT | JSON_REAL_PRECISION(15));
    g_autofree char *body = g_strconcat(json, "\n", NULL);
    const json_t *command = json_object_get(alert, "command"), *url = json_object_get(alert, "url");
    RouxChild child = {settings, schedule->name, .timeout_seconds = ALERT_SECONDS};
    RouxError *error = NULL;
    if (json_array_size(command) && !run_command(child, command, body, &error))
        log_error(child, &error);
    if (url && !call_url(url, body, &error))
        log_error(child, &error);
}
