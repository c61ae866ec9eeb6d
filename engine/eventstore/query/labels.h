/* A number for each of a step's values, such as its token. If the step has few codes, each is
 * labelled once for the block, when a row first has it. */
#ifndef ROUX_EVENTSTORE_QUERY_LABELS_H
#define ROUX_EVENTSTORE_QUERY_LABELS_H

#include "eventstore/query/step.h"

#define ROUX_NO_LABEL UINT32_MAX

typedef struct {
    /* For at most a chunk. */
    bool (*label_values)(void *data, const RouxDatum *values, size_t n, uint32_t *labels,
                         RouxError **err);
    /* The same for a whole pass of a step of integers; may be NULL. */
    void (*label_words)(void *data, const RouxQueryStep *step, size_t n, uint32_t *labels);
    void *data;
} RouxLabeller;

typedef struct RouxLabels RouxLabels;

/* It lasts as long as the step. */
RouxLabels *roux_labels_bind(RouxBinder *binder, RouxQueryStep *step, RouxLabeller labeller);
/* NULL on failure. */
const uint32_t *roux_labels_run(RouxLabels *self, const RouxPass *pass, RouxError **err);

/* The same for codes that stand for several steps: `label_values` is given the codes as integers.
 */
RouxLabels *roux_labels_bind_codes(RouxBinder *binder, RouxQueryStep *coder, RouxLabeller labeller);

#endif
