#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/render.h"
#include "base/text.h"

enum { USUAL_WIDTH = 80 };

bool roux_is_terminal(FILE *out)
{
    return isatty(fileno(out)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool roux_wants_colour(FILE *out)
{
    const char *refusal = g_getenv("NO_COLOR");
    return !(refusal && *refusal) && roux_is_terminal(out);
}

size_t roux_terminal_width(FILE *out)
{
    struct winsize size;
    return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH;
}

void roux_print_labelled(FILE *out, RouxColour colour, const char *label, const char *text)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    if (label && roux_wants_colour(out))
        g_string_printf(lines, "\033[%dm%s\033[0m ", colour, label);
    else if (label)
        g_string_printf(lines, "%s ", label);
    while (*text) {
        size_t length = strcspn(text, "\n\t");
        roux_append_printable(lines, text, length);
        text += length;
        if (*text)
            g_string_append_c(lines, *text++);
    }
    g_string_append_c(lines, '\n');
    if (out == stderr)
        fflush(stdout); /* keeps the order where the two are one stream */
    fputs(lines->str, out);
}

void roux_print_said(const char *recipe, RouxSay kind, const char *text)
{
    g_autofree char *name = recipe ? g_strconcat(recipe, ":", NULL) : NULL;
    g_autofree char *placed = name ? g_strjoin(" ", name, text, NULL) : g_strdup(text);
    if (kind == ROUX_SAY_NOTICE)
        roux_print_labelled(stderr, ROUX_YELLOW, "notice:", placed);
    else /* a printed table keeps its alignment only on lines of its own */
        roux_print_labelled(stderr, ROUX_DIM, strchr(text, '\n') ? NULL : name, text);
}

void roux_print_scans(RouxMonitor *monitor, bool is_answered)
{
    RouxScanReport scans = roux_monitor_take_scans(monitor);
    if (!scans.n_queries || !is_answered)
        return;
    g_autofree char *scanned = roux_count_text(scans.rows_scanned);
    g_autofree char *matched = roux_count_text(scans.rows_matched);
    g_autofree char *skipped = roux_count_text(scans.blocks_skipped);
    g_autofree char *coverage = roux_coverage_text(scans.coverage);
    g_autofree char *line =
        g_strdup_printf("%s rows scanned, %s matched, %s blocks skipped, coverage %s, %.3f ms",
                        scanned, matched, skipped, coverage, (double)scans.elapsed_us / 1000);
    roux_print_labelled(stderr, ROUX_DIM, "scan:", line);
}

void roux_append_seconds(GString *out, double seconds)
{
    g_string_append_printf(out, "%.*fs", seconds < 10 ? 2 : 1, seconds);
}

RouxBuilder *roux_listing_new(const char *const *headings)
{
    g_autoptr(RouxSchema) schema = roux_schema_new();
    for (; *headings; headings++) {
        bool numeric = **headings == '>'; /* a decimal is held as text, and shown to the right */
        roux_schema_add(schema, *headings + numeric, roux_type(numeric ? ROUX_DECIMAL : ROUX_TEXT));
    }
    return roux_builder_new(schema);
}

void roux_listing_add(RouxBuilder *listing, const char *const *cells)
{
    for (size_t i = 0; i < listing->schema->n_fields; i++)
        roux_append_bytes(&listing->columns[i], cells[i], cells[i] ? strlen(cells[i]) : 0);
}

void roux_listing_print(RouxBuilder *listing)
{
    const RouxBatch *batch = roux_builder_finish(listing, NULL);
    g_autoptr(GString) table = g_string_new(NULL);
    if (batch)
        roux_render_table(table, batch, batch->n_rows, roux_wants_colour(stdout));
    fputs(table->str, stdout);
}
