/* What the kinds of values are called in reports. */
#ifndef ROUX_EVENTSTORE_KIND_NAMES_H
#define ROUX_EVENTSTORE_KIND_NAMES_H

#include "eventstore/datum.h"

/* Such as "integer" or "list". */
const char *roux_datum_kind_name(RouxDatumKind kind);
/* A list of those names, from a bit for each kind. */
json_t *roux_datum_kinds_to_json(unsigned kinds);

#endif
