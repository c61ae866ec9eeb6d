/* Writing a notebook's file anew, such that what was not edited keeps its bytes. */
#ifndef ROUX_NOTEBOOK_REVISION_H
#define ROUX_NOTEBOOK_REVISION_H

#include "notebook/outline.h"

/* One block as the file is to have it. */
typedef struct {
    const char *language; /* NULL for prose, which has no name or options */
    const char *name;
    json_t *options; /* texts */
    const char *text;
    /* The lines that it has in the old file, or none if it is new. Afterwards, those in the new. */
    size_t first, end;

    bool is_at_fault; /* for a refusal */
} RouxBlockDraft;

/* The file that has these blocks, in this order. Fails unless it would be read back as just those
 * cells. `old` has parsed. */
char *roux_revise_blocks(const RouxOutline *old, RouxBlockDraft *drafts, size_t n_drafts,
                         RouxError **err);
/* The file that has this text, which is as roux_outline_text gives it, and need not parse. */
char *roux_revise_text(const RouxOutline *old, const char *text);

#endif
