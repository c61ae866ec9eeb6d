/* libFuzzer's entry points, for the target that FUZZ_TARGET names. */
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    FUZZ_TARGET((FuzzInput){(const char *)data, size});
    return 0;
}
