/* A table made by a query has its database's own types, such as int or timestamp(0), which Roux
 * reads as it does wider ones. If the source's grow, the table's would round or refuse values. */
#ifndef ROUX_BUILD_NARROW_H
#define ROUX_BUILD_NARROW_H

#include "build/increment.h"

/* The table's columns (RouxField), other than `retyped`, that cannot hold the batch's values. */
GPtrArray *roux_narrow_columns(RouxIncrement *self, const RouxSchema *retyped, RouxError **err);

#endif
