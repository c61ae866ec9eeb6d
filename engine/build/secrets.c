#include "build/secrets.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

char *roux_without_secrets(const char *text)
{
    enum { MIN_SECRET_BYTES = 4 };
    static const char *const signs[] = {"PASS", "_PWD", "SECRET", "TOKEN", "KEY", "URL"};
    GString *masked = g_string_new(text);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
            if (strcasestr(*name, signs[i]) && strlen(g_getenv(*name)) >= MIN_SECRET_BYTES)
                g_string_replace(masked, g_getenv(*name), "***", 0);
    return g_string_free(masked, false);
}
