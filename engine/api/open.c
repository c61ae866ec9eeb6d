/* Opening a flow for a program that embeds Roux. */
#include <dlfcn.h>

#include "api/builtins.h"
#include "api/caller.h"
#include "base/plain_locale.h"

/* It is found from the library's own file, so that an installed tree can be moved. */
static char *installed_program(void)
{
    Dl_info library = {.dli_fname = ""};
    dladdr(&roux_builtins, &library);
    g_autofree char *dir = g_path_get_dirname(library.dli_fname);
    return g_build_filename(dir, ROUX_BINDIR_FROM_LIBDIR, "roux", NULL);
}

RouxFlow *roux_flow_open(const char *dir, const RouxOpenOptions *options, RouxError **err)
{
    ROUX_USE_PLAIN_LOCALE();
    RouxOpenOptions given;
    if (!roux_sized_copy(&given, sizeof given, options, "RouxOpenOptions", err))
        return NULL;
    RouxCallerMonitor caller;
    roux_caller_monitor_init(&caller, given.cancel, given.on_message, given.data);
    RouxFlow *flow = roux_flow_load(given.registry ? given.registry : &roux_builtins, dir,
                                    (char *const *)given.variables, &caller.monitor, err);
    if (flow)
        flow->program = given.program ? g_strdup(given.program) : installed_program();
    return flow;
}

void roux_flow_close(RouxFlow *flow)
{
    roux_flow_free(flow);
}
