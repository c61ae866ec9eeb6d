/* Types by name, and how two types meet. */
#ifndef ROUX_BASE_TYPE_H
#define ROUX_BASE_TYPE_H

#include "base/base.h"

enum {
    ROUX_DOUBLE_DIGITS = 15, /* any number of this many digits survives a double */
    ROUX_MAX_DECIMAL_DIGITS = 1000,
};

bool roux_type_equal(RouxType a, RouxType b);
/* The decimal type for computed values with these digits. Its precision is 15 or 38 where they
 * fit, so that it seldom changes with the data. */
RouxType roux_type_decimal_for(int whole_digits, int scale);
/* The type that holds values of both; text when nothing narrower does. */
RouxType roux_type_widen(RouxType a, RouxType b);
/* Fails if roux_value_cast can convert no value of the column to that type. */
bool roux_field_check_convertible(const RouxField *field, RouxType to, RouxError **err);

/* [{"name": …, "type": …}], and back. */
json_t *roux_schema_to_json(const RouxSchema *schema);
RouxSchema *roux_schema_from_json(const json_t *fields, RouxError **err);
/* `schema` with the types that `declared` (which may be NULL) gives some of its columns. */
RouxSchema *roux_schema_declare(const RouxSchema *schema, const RouxSchema *declared,
                                RouxError **err);
/* Fails on two names that are equal ignoring case. */
bool roux_schema_check_distinct(const RouxSchema *schema, RouxError **err);

#endif
