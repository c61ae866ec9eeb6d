#include "script.h"

#include "base/monitor.h"
#include "rows.h"

static void keep_line(void *printed, RouxSay kind, const char *text)
{
    g_assert_cmpint(kind, ==, ROUX_SAY_PRINT);
    g_string_append_printf(printed, "%s\n", text);
}

char *script_run(RouxSandboxSettings settings, double timeout_seconds, const char *text,
                 RouxError **err)
{
    GString *printed = g_string_new(NULL);
    RouxMonitor monitor = {.say = keep_line, .data = printed};
    if (timeout_seconds > 0)
        roux_monitor_start_timeout(&monitor, timeout_seconds);
    settings.monitor = &monitor;
    bool ok = roux_sandbox_run(&settings, (RouxSource){.text = text, .file = "test.lua"}, err);
    return g_string_free(printed, !ok);
}

void assert_script_prints(RouxSandboxSettings settings, const char *text, const char *expected)
{
    RouxError *error = NULL;
    g_autofree char *printed = script_run(settings, 0, text, &error);
    assert_no_error(error);
    g_assert_cmpstr(g_strchomp(printed), ==, expected);
}

void assert_script_fails(RouxSandboxSettings settings, const char *text, RouxErrorCode code,
                         const char *fragment)
{
    RouxError *error = NULL;
    g_autofree char *printed = script_run(settings, 0, text, &error);
    if (printed)
        g_error("this script should have failed: %s", text);
    assert_error(&error, code, fragment);
}
