/* The comment on a table or view that Roux makes. It changes in one step with the rows, and says
 * whose they are, which build made them, and how the columns' names are spelt. */
#ifndef ROUX_TRINO_LABEL_H
#define ROUX_TRINO_LABEL_H

#include "base/base.h"

typedef struct {
    json_t *document;
    const char *output; /* these two are NULL if the comment is not a label */
    const char *mark;   /* no two stages have the same */
} RouxTrinoLabel;

char *roux_trino_label_write(const char *output, const char *mark, const RouxSchema *schema);
/* `comments` is from roux_trino_list_comments. */
RouxTrinoLabel roux_trino_label_read(const json_t *comments, const char *table);
/* How a column that Trino calls `name` was spelt; NULL if the label does not say. */
const char *roux_trino_label_spell(const RouxTrinoLabel *label, const char *name);
void roux_trino_label_clear(RouxTrinoLabel *label);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxTrinoLabel, roux_trino_label_clear)

#endif
