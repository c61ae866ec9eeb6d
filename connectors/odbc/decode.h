/* From a value as it is fetched to one of its column's type. */
#ifndef ROUX_ODBC_DECODE_H
#define ROUX_ODBC_DECODE_H

#include "base/base.h"

/* Each changes `value`, which is not NULL, and may make it borrow from `scratch`. */

/* An inferred decimal takes the type that its digits need. */
bool roux_odbc_decode_value(const RouxField *field, RouxValue *value, GString *scratch,
                            RouxError **err);
/* From the text of a literal, which keeps its own type unless the column's holds it unchanged. */
bool roux_odbc_decode_literal(const RouxField *field, RouxValue *value, GString *scratch,
                              RouxError **err);

#endif
