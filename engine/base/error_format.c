/* An error as people read it. */
#include <string.h>

#include "base/base.h"
#include "base/text.h"

enum { SQL_CONTEXT_LINES = 3, SQL_MAX_LINES = 12, SQL_MAX_WIDTH = 160 };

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

void roux_error_print_message(GString *out, const RouxError *error)
{
    for (; error; error = error->cause)
        g_string_append_printf(out, "%s%s", error->message, error->cause ? ": " : "");
}

char *roux_error_format(const RouxError *error)
{
    GString *out = g_string_new(NULL);
    roux_error_print_message(out, error);
    error = roux_error_root((RouxError *)error);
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
