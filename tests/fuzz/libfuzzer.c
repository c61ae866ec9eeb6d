/* libFuzzer's entry points, for the target that FUZZ_TARGET names. */
#include <stdlib.h>

#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* GLib would go on after a warning, and trap on an error, which libFuzzer does not catch. */
static void abort_on_log(G_GNUC_UNUSED const char *domain, GLogLevelFlags level,
                         const char *message, G_GNUC_UNUSED void *data)
{
    g_printerr("ERROR: %s\n", message);
    if (level & (G_LOG_LEVEL_ERROR | G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_default_handler(abort_on_log, NULL);
    FUZZ_TARGET((FuzzInput){(const char *)data, size});
    return 0;
}
