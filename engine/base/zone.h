/* Time zones, by the names of the IANA database and no others. */
#ifndef ROUX_BASE_ZONE_H
#define ROUX_BASE_ZONE_H

#include "base/base.h"

GTimeZone *roux_zone_new(const char *name, RouxError **err);
/* How far its clocks are ahead of UTC at an instant. Both are in seconds. */
int64_t roux_zone_offset(GTimeZone *zone, int64_t instant);

#endif
