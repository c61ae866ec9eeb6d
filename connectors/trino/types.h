/* Trino's types as Roux's, and their values as Trino spells them. */
#ifndef ROUX_TRINO_TYPES_H
#define ROUX_TRINO_TYPES_H

#include "base/base.h"

/* From a statement's columns. A type that Roux lacks is text. */
RouxSchema *roux_trino_schema(const json_t *columns);
/* Whether a type, such as array(bigint), holds other values. */
bool roux_trino_is_nested(const char *type_name);

/* Reads a JSON string or number. The value may borrow from `text`, or from `scratch`. */
bool roux_trino_parse_value(const char *text, size_t length, RouxType type, GString *scratch,
                            RouxValue *value, RouxError **err);

#endif
