/* The bytes in which plans and partial states pass between processes. Numbers are little-endian, as
 * in blocks. Whoever changes what is written raises ROUX_WIRE_VERSION. */
#ifndef ROUX_EVENTSTORE_QUERY_WIRE_H
#define ROUX_EVENTSTORE_QUERY_WIRE_H

#include "eventstore/query/budget.h"

enum { ROUX_WIRE_VERSION = 1 };
/* Far more rows than a leaf has, and so few that those of all leaves can be added up. */
#define ROUX_WIRE_MAX_COUNT (UINT64_C(1) << 50)

void roux_wire_put(GString *out, uint64_t number);
void roux_wire_put_bytes(GString *out, const void *bytes, size_t length);
void roux_wire_put_datum(GString *out, RouxDatum datum);
/* At most its first `n` items. */
void roux_wire_put_lane(GString *out, const RouxLane *lane, size_t n, size_t size);

/* Bytes that are being read, and are not trusted. After the first failure every read gives zeros,
 * so a reader need only check before it relies on what it has read. */
typedef struct {
    const char *at;
    size_t n_left;
    RouxError *error;
} RouxWire;

/* Fails the reading unless the condition holds. Gives whether all is well so far. */
bool roux_wire_expect(RouxWire *in, bool condition);
uint64_t roux_wire_get(RouxWire *in, uint64_t most);
/* A number of things to come, of which each takes at least a byte. */
size_t roux_wire_get_count(RouxWire *in, size_t most);
/* These two borrow from the input. No datum is a fault. */
const char *roux_wire_get_bytes(RouxWire *in, size_t *length);
RouxDatum roux_wire_get_datum(RouxWire *in);
/* Fills an empty lane with at most `most` items, and gives their number. */
size_t roux_wire_get_lane(RouxWire *in, RouxLane *lane, size_t most, size_t size,
                          RouxBudget *budget);
/* Fills an empty lane with `n` data, after `first` that are NULL. They borrow from the input. */
void roux_wire_get_data(RouxWire *in, RouxLane *lane, size_t first, size_t n, RouxBudget *budget);
/* Whether all was well, and all was read. */
bool roux_wire_finish(RouxWire *in, RouxError **err);

#endif
