/* The kinds of values as others see them: their names in reports, and their types in batches. */
#ifndef ROUX_EVENTSTORE_KINDS_H
#define ROUX_EVENTSTORE_KINDS_H

#include "eventstore/datum.h"

/* Such as "integer" or "list". */
const char *roux_datum_kind_name(RouxDatumKind kind);
/* A list of those names, from a bit for each kind. */
json_t *roux_datum_kinds_to_json(unsigned kinds);

/* The column's type, if its values are of these kinds. */
RouxKind roux_kind_for(unsigned kinds);

#endif
