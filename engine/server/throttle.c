#include "server/throttle.h"

typedef struct {
    int64_t ends_us;
    int n_failures;
} Window;

RouxThrottle *roux_throttle_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static gboolean has_ended(G_GNUC_UNUSED void *key, void *window, void *now_us)
{
    return ((Window *)window)->ends_us <= *(int64_t *)now_us;
}

int roux_throttle_wait(RouxThrottle *throttle, const char *key, int64_t now_us)
{
    const Window *window = g_hash_table_lookup(throttle, key);
    if (!window || window->n_failures < ROUX_THROTTLE_FAILURES || window->ends_us <= now_us)
        return 0;
    return (int)((window->ends_us - now_us - 1) / G_USEC_PER_SEC) + 1;
}

void roux_throttle_count(RouxThrottle *throttle, const char *key, int64_t now_us)
{
    g_hash_table_foreach_remove(throttle, has_ended, &now_us);
    Window *window = g_hash_table_lookup(throttle, key);
    if (!window) {
        window = g_new(Window, 1);
        *window = (Window){now_us + (int64_t)ROUX_THROTTLE_SECONDS * G_USEC_PER_SEC, 0};
        g_hash_table_insert(throttle, g_strdup(key), window);
    }
    window->n_failures++;
}
