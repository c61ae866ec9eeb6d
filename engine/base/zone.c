#include "base/zone.h"

#include <string.h>

#include "base/suggest.h"

static char *zone_path(const char *name)
{
    const char *dir = g_getenv("TZDIR");
    return g_build_filename(dir ? dir : "/usr/share/zoneinfo", name, NULL);
}

static void suggest_zone(const char *typed, RouxError **err)
{
    g_autofree char *path = zone_path("zone.tab"), *table = NULL;
    if (!g_file_get_contents(path, &table, NULL, NULL)) {
        roux_error_hint(err, "Install the time zone database, which is the package tzdata.");
        return;
    }
    /* The names are a column of the table, and nothing else in it comes close to one. */
    g_auto(GStrv) cells = g_strsplit_set(table, "\t\n", -1);
    const char *nearest =
        roux_nearest_name(typed, (const char *const *)cells, g_strv_length(cells));
    if (nearest && strchr(nearest, '/'))
        roux_error_hint(err, "Did you mean \"%s\"?", nearest);
    else
        roux_error_hint(err, "Give an IANA name, such as \"Europe/Berlin\" or \"UTC\".");
}

/* GLib also takes paths and POSIX rules, in which "UTC+3" is three hours behind UTC. */
GTimeZone *roux_zone_new(const char *name, RouxError **err)
{
    if (g_str_equal(name, "UTC"))
        return g_time_zone_new_utc();
    g_autofree char *path = zone_path(name);
    bool is_listed =
        g_ascii_isupper(name[0]) && !strchr(name, '.') && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    GTimeZone *zone = is_listed ? g_time_zone_new_identifier(path) : NULL;
    if (!zone) {
        roux_error_set(err, ROUX_ERROR_USAGE, "there is no time zone \"%s\"", name);
        suggest_zone(name, err);
    }
    return zone;
}

int64_t roux_zone_offset(GTimeZone *zone, int64_t instant)
{
    return g_time_zone_get_offset(zone,
                                  g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, instant));
}
