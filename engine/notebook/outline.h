/* A notebook's file as lines and blocks, which says where each cell and each stretch of prose is,
 * to the byte. Lines count from 0 here. */
#ifndef ROUX_NOTEBOOK_OUTLINE_H
#define ROUX_NOTEBOOK_OUTLINE_H

#include "notebook/notebook.h"

typedef struct {
    char *text;
    const char *ending; /* as in the file; the usual one for a last line that has none */
} RouxOutlineLine;

typedef struct {
    const RouxCell *cell; /* NULL for prose, which neither starts nor ends with a blank line */
    size_t first, end;    /* a cell's include its fences */
    bool is_closed;       /* Markdown lets a cell end with the file, or with its list or quote */
} RouxOutlineBlock;

typedef struct {
    bool has_mark;          /* of byte order */
    bool lacks_ending;      /* on its last line */
    const char *ending;     /* of its first line */
    GArray *lines;          /* RouxOutlineLine */
    RouxNotebook *notebook; /* NULL if it does not parse */
    RouxError *error;       /* why not */
    GArray *blocks;         /* RouxOutlineBlock; only blank lines are in none */
} RouxOutline;

/* `content` is the whole file, in UTF-8. */
RouxOutline *roux_outline_new(const char *path, const char *content);
void roux_outline_free(RouxOutline *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxOutline, roux_outline_free)

static inline const RouxOutlineLine *roux_outline_line(const RouxOutline *self, size_t index)
{
    return &g_array_index(self->lines, RouxOutlineLine, index);
}
static inline bool roux_line_is_blank(const char *text)
{
    return !text[strspn(text, " \t")];
}

/* The prose, or what is between the fences: with "\n" between its lines, and none after them. */
char *roux_outline_text(const RouxOutline *self, const RouxOutlineBlock *block);

#endif
