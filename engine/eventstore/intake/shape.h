/* The names of an event's members, in order, and what follows from them. A source has few such
 * shapes, so this is worked out once for each. */
#ifndef ROUX_EVENTSTORE_INTAKE_SHAPE_H
#define ROUX_EVENTSTORE_INTAKE_SHAPE_H

#include "eventstore/intake/packer.h"

/* What becomes of a member named "time" when another one gives the time. */
#define ROUX_OTHER_TIME_FIELD "time_original"

typedef struct {
    uint32_t member;
    uint32_t field; /* in the draft, once the shape is entered */
} RouxSlot;

typedef struct {
    long time_member, rate_member; /* -1: there is none */
    uint32_t time_field, rate_field;
    size_t n_slots;
    RouxSlot *slots; /* the other members, but for those whose name comes again */
    bool has_repeats, is_entered;
} RouxShape;

typedef struct RouxShapes RouxShapes;

/* Borrows its arguments. `time_name` may be NULL. */
RouxShapes *roux_shapes_new(RouxDraft *draft, const char *time_name);
void roux_shapes_free(RouxShapes *shapes);

/* Valid until the next call. Fails if there are too many members. */
RouxShape *roux_shapes_find(RouxShapes *shapes, const RouxMember *members, size_t n,
                            RouxError **err);
/* Makes fields of its names, which is put off so that a bad line leaves none behind. Fails once
 * there are too many. */
bool roux_shapes_enter(RouxShapes *shapes, RouxShape *shape, RouxError **err);

#endif
