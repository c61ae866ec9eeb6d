/* The options retain, max_size, thin and archive of an event table. They stand on the recipe that
 * makes it or, if none does, on its dataset. */
#ifndef ROUX_FLOW_RETENTION_H
#define ROUX_FLOW_RETENTION_H

#include "flow/archive.h"

typedef struct {
    RouxRetention retention;   /* without a clock or a sparer */
    const char *keep;          /* the condition of the rows that are not thinned; may be NULL */
    RouxArchiveTarget archive; /* whoever applies the policy sets its lender */
} RouxEventPolicy;

bool roux_event_policy_read(const RouxFlow *flow, const RouxDeclaration *declaration,
                            RouxEventPolicy *policy, RouxError **err);
/* The declaration that has an event dataset's policy. */
const RouxDeclaration *roux_event_policy_home(const RouxDataset *dataset);
/* Whether it is an event table with any of the options. */
bool roux_dataset_has_retention(const RouxDataset *dataset);
/* Checks those that stand on datasets. */
bool roux_flow_check_retention(const RouxFlow *flow, RouxError **err);

#endif
