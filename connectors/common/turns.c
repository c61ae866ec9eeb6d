#include "connectors/common/turns.h"

#include "base/hash.h"

enum { KEY_DIGITS = 16 };

char *roux_table_lock_key(const char *table_sql)
{
    g_autofree char *hash = roux_hash(table_sql, strlen(table_sql));
    return g_strndup(hash, KEY_DIGITS);
}

bool roux_pause_for_turn(RouxMonitor *monitor, int attempt, RouxError **err)
{
    if (attempt == ROUX_TRIES_BEFORE_NOTICE)
        roux_monitor_notice(monitor, "waiting for another build of the same table");
    return roux_monitor_pause(monitor, attempt, err);
}
