/* A notebook as one HTML page that needs no network, and in which nothing that a user wrote or
 * queried can run. */
#ifndef ROUX_NOTEBOOK_PAGE_H
#define ROUX_NOTEBOOK_PAGE_H

#include "notebook/notebook.h"
#include "notebook/result.h"

/* By this, a page that Roux wrote is told from other files. */
#define ROUX_PAGE_OPENING                                                                          \
    "<!DOCTYPE html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n"                                  \
    "<meta http-equiv=\"Content-Security-Policy\" content=\""                                      \
    "default-src 'none'; base-uri 'none'; form-action 'none'"

typedef struct {
    const RouxNotebook *notebook;
    /* One for each cell. Of a cell that has none, the page has only the name and "no access". */
    RouxResult *const *results;
    const char *role; /* whom it is for; may be NULL */
    int64_t now_us;
    RouxMonitor *monitor; /* for notices */
} RouxPage;

void roux_page_render(GString *out, const RouxPage *page);
/* The same with another script than the built-in one. Given an empty one, charts are tables. */
void roux_page_render_with(GString *out, const RouxPage *page, const char *chart_script);

/* Markdown as HTML that is just as inert as a page's. */
char *roux_page_prose(const char *markdown);

#endif
