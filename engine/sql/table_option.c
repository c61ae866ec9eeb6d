/* The `table` option is more lenient than SQL: Order Details and sales-2026 need no quotes. */
#include <string.h>

#include "sql/sql.h"

/* Reads up to a dot or the end. NULL if the part is empty or badly quoted. */
static char *read_part(const char **cursor)
{
    const char *at = *cursor + strspn(*cursor, " ");
    g_autoptr(GString) part = g_string_new(NULL);
    if (*at == '"') {
        for (at++; *at != '"' || *++at == '"'; at++) {
            if (!*at)
                return NULL;
            g_string_append_c(part, *at);
        }
        at += strspn(at, " ");
    } else {
        size_t length = strcspn(at, ".\"");
        g_strchomp(g_string_append_len(part, at, (gssize)length)->str);
        at += length;
    }
    *cursor = at;
    return *part->str ? g_strdup(part->str) : NULL;
}

bool roux_sql_parse_table(const char *text, char **schema, char **name, RouxError **err)
{
    const char *at = text;
    g_autofree char *qualifier = NULL;
    g_autofree char *last = read_part(&at);
    for (int n_qualifiers = 0; last && *at == '.' && n_qualifiers < 2; n_qualifiers++) {
        g_autofree char *outer = qualifier, *inner = last;
        qualifier = outer ? g_strjoin(".", outer, inner, NULL) : g_strdup(inner);
        at++;
        last = read_part(&at);
    }
    if (!last || *at) {
        roux_error_set(err, ROUX_ERROR_USAGE, "'%s' is not a table name", text);
        return roux_error_hint(err, "Write NAME, SCHEMA.NAME or CATALOG.SCHEMA.NAME, with double "
                                    "quotes around a part that holds a dot.");
    }
    *schema = g_steal_pointer(&qualifier);
    *name = g_steal_pointer(&last);
    return true;
}
