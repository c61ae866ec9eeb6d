/* The line that opens a cell, taken apart so that one word of it can change. */
#ifndef ROUX_NOTEBOOK_FENCE_H
#define ROUX_NOTEBOOK_FENCE_H

#include "notebook/notebook.h"

typedef struct {
    char *lead;   /* before the marks: an indent, and the markers of lists and quotes */
    char *indent; /* what the later lines need to stay in those */
    char *marks;
    GString *words; /* all that follows them */
} RouxFence;

RouxFence roux_fence_read(const char *line);
void roux_fence_clear(RouxFence *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxFence, roux_fence_clear)

/* Takes it out of any list or quote. */
void roux_fence_unindent(RouxFence *self);
/* Lengthens the marks until no line of the text could be taken for a fence. */
void roux_fence_fit(RouxFence *self, const char *text);
/* Changes those words that differ from `old`'s, which is NULL for a fence that has none yet. */
void roux_fence_reword(RouxFence *self, const RouxCell *old, const char *language, const char *name,
                       json_t *options);

#endif
