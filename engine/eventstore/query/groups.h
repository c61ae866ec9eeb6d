/* One thread's groups, numbered from 0 in the order in which they first come. */
#ifndef ROUX_EVENTSTORE_QUERY_GROUPS_H
#define ROUX_EVENTSTORE_QUERY_GROUPS_H

#include "eventstore/query/budget.h"
#include "eventstore/query/plan.h"
#include "eventstore/query/step.h"
#include "eventstore/query/wire.h"

typedef struct RouxGroups RouxGroups;

/* With no keys there is one group from the start. */
RouxGroups *roux_groups_new(const RouxEventPlan *plan, RouxBudget *budget);
void roux_groups_free(RouxGroups *self);

size_t roux_groups_count(const RouxGroups *self);
RouxDatum roux_groups_key(const RouxGroups *self, size_t group, size_t key);

void roux_groups_bind(RouxGroups *self, RouxBinder *binder);
/* The group of each row. NULL on failure. */
const uint32_t *roux_groups_run(RouxGroups *self, const RouxPass *pass, RouxError **err);

/* Adds another's groups, and gives the number that each has here. */
uint32_t *roux_groups_adopt(RouxGroups *self, const RouxGroups *other, RouxError **err);

void roux_groups_save(const RouxGroups *self, GString *out);
/* Into new ones, which borrow from the input and are then only fit to be adopted. */
void roux_groups_load(RouxGroups *self, RouxWire *in);

#endif
