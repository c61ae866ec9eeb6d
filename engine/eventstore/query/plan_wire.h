/* The part of a plan that works on events, as bytes. What works on finished groups stays behind. */
#ifndef ROUX_EVENTSTORE_QUERY_PLAN_WIRE_H
#define ROUX_EVENTSTORE_QUERY_PLAN_WIRE_H

#include "eventstore/query/plan.h"

/* Fails if that part calls a udf. */
bool roux_plan_save(const RouxEventPlan *plan, GString *out, RouxError **err);

typedef struct {
    RouxEventPlan plan;
    GPtrArray *memory;
} RouxLoadedPlan;

/* It borrows from the bytes, which are not trusted. */
RouxLoadedPlan *roux_plan_load(const char *bytes, size_t length, RouxError **err);
void roux_loaded_plan_free(RouxLoadedPlan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxLoadedPlan, roux_loaded_plan_free)

#endif
