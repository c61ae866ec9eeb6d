#include "server/upkeep.h"

#include "base/calendar.h"
#include "base/monitor.h"
#include "schedule/child.h"
#include "server/request.h"

enum { MAX_PASS_SECONDS = 3600 };

/* What it says, and why it fails, are logged as it prints them. */
static void retain(const RouxServer *server)
{
    g_autoptr(json_t) now = roux_instant_to_json(roux_server_now_us(server));
    const char *arguments[] = {"events", "retain", "--json", "--now", json_string_value(now), NULL};
    RouxChild child = {.settings = &server->settings->flow,
                       .schedule = "retention",
                       .timeout_seconds = MAX_PASS_SECONDS};
    g_autoptr(json_t) report = NULL;
    g_autoptr(RouxError) error = NULL;
    if (!roux_child_run_roux(child, arguments, &report, &error) && !report &&
        !*child.settings->interrupted)
        child.settings->log(child.settings->data, child.schedule, true, error->message);
}

void *roux_upkeep_run(void *server)
{
    const RouxServerSettings *settings = ((const RouxServer *)server)->settings;
    RouxMonitor pause = {.interrupted = settings->flow.interrupted};
    for (;;) {
        roux_monitor_start_timeout(&pause, settings->retain_seconds);
        while (!roux_monitor_must_stop(&pause))
            g_usleep(ROUX_POLL_MS * 1000UL);
        if (*settings->flow.interrupted)
            return NULL;
        retain(server);
    }
}
