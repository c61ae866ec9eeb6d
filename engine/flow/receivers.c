#include "flow/receivers.h"

#include "base/options.h"
#include "flow/declaration.h"

static const RouxOptionSpec specs[] = {
    {"command", ROUX_OPTION_TEXTS, false},
    {"url", ROUX_OPTION_TEXT, false},
    {0},
};

static bool check(json_t *receivers, RouxError **err)
{
    const char *culprit;
    bool is_one_text = json_is_string(json_object_get(receivers, "command"));
    if (!roux_options_check(receivers, specs, NULL, &culprit, err))
        return false;
    const char *url = roux_options_text(receivers, "url", NULL);
    if (is_one_text || (!url && !roux_options_item(receivers, "command", 0))) {
        roux_error_set(err, ROUX_ERROR_USAGE, "it needs a command, as a list, or a URL");
        return roux_error_hint(err, "Write { command = { \"./alert.sh\", \"an argument\" } }, "
                                    "which no shell reads, or { url = \"https://...\" }.");
    }
    if (!url || g_str_has_prefix(url, "http://") || g_str_has_prefix(url, "https://") ||
        !roux_check_env_is_set(json_object_get(receivers, "url"), NULL))
        return true;
    return roux_error_set(err, ROUX_ERROR_USAGE, "the URL must start with http:// or https://");
}

bool roux_receivers_check(json_t *options, const char *name, RouxError **err)
{
    json_t *receivers = json_object_get(options, name);
    return !receivers || check(receivers, err) || roux_error_wrap(err, "%s", name);
}
