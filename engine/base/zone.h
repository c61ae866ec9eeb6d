/* Time zones, by the names of the IANA database and no others. */
#ifndef ROUX_BASE_ZONE_H
#define ROUX_BASE_ZONE_H

#include "base/base.h"

GTimeZone *roux_zone_new(const char *name, RouxError **err);

#endif
