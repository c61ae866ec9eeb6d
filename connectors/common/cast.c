#include "connectors/common/cast.h"

#include "base/text.h"
#include "base/type.h"

char *roux_cast_apply(const char *expression, const char *input)
{
    g_autofree char *enclosed = g_strconcat("(", input, ")", NULL);
    g_auto(GStrv) parts = g_strsplit(expression, "@", -1);
    return g_strjoinv(enclosed, parts);
}

bool roux_cast_fail(const char *column, RouxType type, const char *value, size_t length,
                    RouxError **err)
{
    g_autofree char *shown = roux_excerpt(value, length);
    if (err)
        g_clear_pointer(err, roux_error_free);
    roux_error_set(err, ROUX_ERROR_DATA, "column \"%s\": \"%s\" does not fit the type %s", column,
                   shown, roux_type_name(type).text);
    return roux_error_hint(err, "Convert it in the query, or declare another type.");
}
