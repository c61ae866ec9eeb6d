/* A notebook's Markdown, laid out for a terminal. */
#ifndef ROUX_NOTEBOOK_PROSE_H
#define ROUX_NOTEBOOK_PROSE_H

#include "notebook/notebook.h"

/* What stands before each cell, and then what follows the last; NULL-terminated. Each is whole
 * lines with no control characters of the author's, or empty. */
char **roux_prose_render(const RouxNotebook *notebook, size_t width, bool colour);

#endif
