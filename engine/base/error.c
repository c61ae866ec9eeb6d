/* Making an error, and adding to it on its way up. */
#include <errno.h>

#include "base/base.h"

static RouxError *error_new(RouxErrorCode code, const char *format, va_list arguments)
{
    RouxError *error = g_new0(RouxError, 1);
    error->code = code;
    error->message = g_strdup_vprintf(format, arguments);
    error->sql_offset = -1;
    error->is_transient = code == ROUX_ERROR_CONNECTION;
    return error;
}

bool roux_error_take(RouxError **err, RouxError *error)
{
    /* The first failure explains those that follow from it. */
    if (err && !*err)
        *err = error;
    else
        roux_error_free(error);
    return false;
}

bool roux_error_set(RouxError **err, RouxErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    RouxError *error = error_new(code, format, arguments);
    va_end(arguments);
    return roux_error_take(err, error);
}

bool roux_error_wrap(RouxError **err, const char *format, ...)
{
    if (!err || !*err)
        return false;
    va_list arguments;
    va_start(arguments, format);
    RouxError *error = error_new((*err)->code, format, arguments);
    va_end(arguments);
    error->cause = *err;
    *err = error;
    return false;
}

bool roux_error_errno(RouxError **err, const char *format, ...)
{
    int number = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    RouxErrorCode code = number == ENOENT ? ROUX_ERROR_NOT_FOUND : ROUX_ERROR_IO;
    return roux_error_set(err, code, "%s: %s", what, g_strerror(number));
}

bool roux_error_take_glib(RouxError **err, RouxErrorCode code, GError *error)
{
    roux_error_set(err, code, "%s", error->message);
    g_error_free(error);
    return false;
}

RouxError *roux_error_copy(const RouxError *error)
{
    RouxError *first = NULL;
    for (RouxError **slot = &first; error; error = error->cause, slot = &(*slot)->cause) {
        *slot = g_new(RouxError, 1);
        **slot = (RouxError){
            .code = error->code,
            .message = g_strdup(error->message),
            .hint = g_strdup(error->hint),
            .file = g_strdup(error->file),
            .line = error->line,
            .sql = g_strdup(error->sql),
            .sql_offset = error->sql_offset,
            .detail = g_strdup(error->detail),
            .is_transient = error->is_transient,
        };
    }
    return first;
}

RouxError *roux_error_root(RouxError *error)
{
    while (error && error->cause)
        error = error->cause;
    return error;
}

bool roux_error_hint(RouxError **err, const char *format, ...)
{
    RouxError *root = err ? roux_error_root(*err) : NULL;
    if (root && !root->hint) {
        va_list arguments;
        va_start(arguments, format);
        root->hint = g_strdup_vprintf(format, arguments);
        va_end(arguments);
    }
    return false;
}

bool roux_error_replace_hint(RouxError **err, const char *hint)
{
    RouxError *root = err ? roux_error_root(*err) : NULL;
    if (root) {
        g_free(root->hint);
        root->hint = g_strdup(hint);
    }
    return false;
}

bool roux_error_at(RouxError **err, const char *file, long line)
{
    RouxError *root = err ? roux_error_root(*err) : NULL;
    if (root && !root->file && file) {
        root->file = g_strdup(file);
        root->line = line;
    }
    return false;
}

bool roux_error_sql(RouxError **err, const char *sql, long offset)
{
    RouxError *root = err ? roux_error_root(*err) : NULL;
    if (root && !root->sql && sql) {
        root->sql = g_strdup(sql);
        root->sql_offset = offset;
    }
    return false;
}

bool roux_error_transient(RouxError **err, bool is_transient)
{
    if (err && *err)
        roux_error_root(*err)->is_transient = is_transient;
    return false;
}

void roux_error_free(RouxError *error)
{
    while (error) {
        RouxError *cause = error->cause;
        g_free(error->message);
        g_free(error->hint);
        g_free(error->file);
        g_free(error->sql);
        g_free(error->detail);
        g_free(error);
        error = cause;
    }
}
