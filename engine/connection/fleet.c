#include "connection/fleet.h"

#include "base/duration.h"

enum { USUAL_DEADLINE_SECONDS = 10, MAX_DEADLINE_SECONDS = 3600 };

bool roux_has_leaves(const RouxConnSettings *settings)
{
    return json_object_get(settings->options, "leaves") != NULL;
}

RouxFleet roux_fleet_of(const RouxConnSettings *settings)
{
    const RouxOptions *options = settings->options;
    double seconds = USUAL_DEADLINE_SECONDS;
    roux_duration_option(options, "deadline", &seconds, NULL);
    return (RouxFleet){options, json_array_size(json_object_get(options, "leaves")),
                       roux_options_text(options, "token", ""), MAX((int64_t)(seconds * 1000), 1)};
}

const char *roux_fleet_url(const RouxFleet *fleet, size_t leaf)
{
    return roux_options_item(fleet->options, "leaves", leaf);
}

bool roux_leaf_token_check(const char *token, RouxError **err)
{
    if (g_regex_match_simple("^[!-~]{1,1000}\\z", token, G_REGEX_RAW, 0))
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE,
                   "a leaf's token is 1 to 1,000 letters, digits and signs, with no spaces");
    return roux_error_hint(err, "Make one with \"openssl rand -hex 32\".");
}

/* A URL is named in notices, so it may hold no password; and one that does is not repeated. */
static bool check_urls(const RouxOptions *options, RouxError **err)
{
    size_t n = json_array_size(json_object_get(options, "leaves"));
    if (n == 0 || n > ROUX_MAX_LEAVES)
        return roux_error_set(err, ROUX_ERROR_USAGE, "\"leaves\" must list from 1 to %d URLs",
                              ROUX_MAX_LEAVES);
    for (size_t i = 0; i < n; i++) {
        const char *url = roux_options_item(options, "leaves", i);
        if (!g_regex_match_simple("^https?://[\\w.:\\[\\]-]+/?\\z", url, G_REGEX_RAW, 0)) {
            roux_error_set(err, ROUX_ERROR_USAGE, "leaf %zu is not a URL of a host and a port",
                           i + 1);
            return roux_error_hint(err, "Write it as the leaf prints it: http://127.0.0.1:9001");
        }
    }
    return true;
}

static bool check_deadline(const RouxOptions *options, RouxError **err)
{
    double seconds = 0;
    if (!roux_duration_option(options, "deadline", &seconds, err))
        return false;
    return seconds <= MAX_DEADLINE_SECONDS ||
           roux_error_set(err, ROUX_ERROR_USAGE, "\"deadline\" is more than an hour");
}

bool roux_fleet_check(const RouxOptions *options, const char **culprit, RouxError **err)
{
    const char *token = roux_options_text(options, "token", NULL);
    const json_t *deadline = json_object_get(options, "deadline");
    if (!json_object_get(options, "leaves")) {
        *culprit = token ? "token" : "deadline";
        return (!token && !deadline) ||
               roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is for an event store with \"leaves\"",
                              *culprit);
    }
    *culprit = "leaves";
    if (!g_str_has_prefix(roux_options_text(options, "url", ""), "events:"))
        return roux_error_set(err, ROUX_ERROR_USAGE, "only an event store has \"leaves\"");
    if (!check_urls(options, err))
        return false;
    if (!token) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"leaves\" needs a \"token\"");
        return roux_error_hint(err, "Add token = env \"ROUX_LEAF_TOKEN\".");
    }
    *culprit = "token";
    if (!roux_leaf_token_check(token, err))
        return false;
    *culprit = "deadline";
    return check_deadline(options, err);
}

bool roux_check_no_leaves(const RouxConnSettings *settings, const char *what, RouxError **err)
{
    return !roux_has_leaves(settings) ||
           roux_error_set(err, ROUX_ERROR_USAGE, "%s does not work on a connection with leaves",
                          what);
}
