/* Writing for people: in colour on a terminal, and plainly elsewhere. */
#ifndef ROUX_CLI_TERMINAL_H
#define ROUX_CLI_TERMINAL_H

#include <stdio.h>

#include "base/builder.h"
#include "base/monitor.h"

/* ANSI attributes. */
typedef enum { ROUX_DIM = 2, ROUX_RED = 31, ROUX_GREEN, ROUX_YELLOW } RouxColour;

/* Whether the cursor can be moved there. */
bool roux_is_terminal(FILE *out);
/* The same, unless NO_COLOR is set. */
bool roux_wants_colour(FILE *out);
size_t roux_terminal_width(FILE *out);

/* A coloured label, which may be NULL, and then lines whose control characters are escaped. */
void roux_print_labelled(FILE *out, RouxColour colour, const char *label, const char *text);
/* A notice or a script's line, on standard error. `recipe` may be NULL. */
void roux_print_said(const char *recipe, RouxSay kind, const char *text);
/* One line for the scans that the monitor has heard of since the last call, if there were any and
 * they led to an answer. */
void roux_print_scans(RouxMonitor *monitor, bool is_answered);
/* "0.04s", "12.3s". */
void roux_append_seconds(GString *out, double seconds);

/* A table of texts, with these headings, which end with NULL. A heading that starts with ">" is
 * over numbers. */
RouxBuilder *roux_listing_new(const char *const *headings);
/* One text for each column; NULL leaves it blank. */
void roux_listing_add(RouxBuilder *listing, const char *const *cells);
void roux_listing_print(RouxBuilder *listing);

#endif
