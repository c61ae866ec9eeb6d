#include <errno.h>
#include <string.h>

#include "base/base.h"
#include "base/text.h"

enum { SQL_CONTEXT_LINES = 3, SQL_MAX_LINES = 12, SQL_MAX_WIDTH = 160 };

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
        **slot = (RouxError){error->code,
                             g_strdup(error->message),
                             g_strdup(error->hint),
                             g_strdup(error->file),
                             error->line,
                             g_strdup(error->sql),
                             error->sql_offset,
                             NULL,
                             g_strdup(error->detail),
                             error->is_transient};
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

/* One line of SQL, cut down to a window around `caret`, which may be NULL. */
static void append_sql_line(GString *out, const char *line, const char *caret)
{
    const char *start = line;
    if (caret && g_utf8_pointer_to_offset(line, caret) > SQL_MAX_WIDTH)
        start = g_utf8_offset_to_pointer(caret, -SQL_MAX_WIDTH / 2);
    const char *cut = start == line ? "" : "...";
    bool too_long = g_utf8_strlen(start, -1) > SQL_MAX_WIDTH;
    const char *end = too_long ? g_utf8_offset_to_pointer(start, SQL_MAX_WIDTH) : strchr(start, 0);
    g_string_append_printf(out, "\n  | %s%.*s%s", cut, (int)(end - start), start,
                           too_long ? "..." : "");
    if (caret) {
        size_t width = strlen(cut) + roux_display_width(start, (size_t)(caret - start));
        g_string_append_printf(out, "\n  | %*s^", (int)width, "");
    }
}

static void append_sql(GString *out, const char *sql, long offset)
{
    g_autofree char *text = g_utf8_make_valid(sql, -1);
    bool placed = offset >= 0 && (size_t)offset <= strlen(sql) && strcmp(text, sql) == 0;
    g_strdelimit(g_strchomp(text), "\t\r", ' ');
    offset = MIN(offset, (long)strlen(text));

    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    long caret_line = placed ? roux_line_at(text, (size_t)offset) - 1 : -1;
    long first = placed ? caret_line - SQL_CONTEXT_LINES : 0;
    long last = placed ? caret_line + SQL_CONTEXT_LINES : SQL_MAX_LINES - 1;
    bool started = false;
    for (long i = 0; lines[i]; i++) {
        if (i > last) {
            g_string_append(out, "\n  | ...");
            break;
        }
        long length = (long)strlen(lines[i]);
        g_strchomp(lines[i]);
        const char *caret = lines[i] + MIN(MAX(offset, 0), (long)strlen(lines[i]));
        started = started || (i >= first && *lines[i]) || i == caret_line;
        if (started)
            append_sql_line(out, lines[i], i == caret_line ? caret : NULL);
        offset -= length + 1;
    }
}

char *roux_error_format(const RouxError *error)
{
    GString *out = g_string_new(error->message);
    while (error->cause) {
        error = error->cause;
        g_string_append_printf(out, ": %s", error->message);
    }
    if (error->file)
        g_string_append_printf(out, "\n  at %s", error->file);
    if (error->file && error->line)
        g_string_append_printf(out, ":%ld", error->line);
    if (error->sql)
        append_sql(out, error->sql, error->sql_offset);
    g_auto(GStrv) details = g_strsplit(error->detail ? error->detail : "", "\n", -1);
    for (char **line = details; *line; line++)
        g_string_append_printf(out, "\n  %s", *line);
    if (error->hint)
        g_string_append_printf(out, "\n  hint: %s", error->hint);
    return g_string_free(out, false);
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
