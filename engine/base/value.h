/* Single values: checking, printing, comparing and converting them. */
#ifndef ROUX_BASE_VALUE_H
#define ROUX_BASE_VALUE_H

#include "base/base.h"
#include "base/text.h"

/* Fails unless a value from outside Roux is as its kind says in roux/batch.h. */
bool roux_value_check(const RouxValue *value, RouxError **err);

/* Borrows from a JSON scalar. False for a list or an object. */
bool roux_value_from_json(const json_t *json, RouxValue *value);

/* Numbers and booleans as themselves; a decimal, NaN, an infinity and the rest as text. */
json_t *roux_value_to_json(const RouxValue *value);

/* The one text form of each type, which roux_value_cast reads back: true, 1.5, 2026-01-31,
 * 2026-01-31 08:00:00, 2026-01-31 08:00:00+00:00, \x00ff. NULL prints nothing. */
void roux_value_print(GString *out, const RouxValue *value);
/* The same as roux_excerpt cuts it for a message, or "NULL". */
char *roux_value_excerpt(const RouxValue *value);

/* Orders two values of one kind: text by bytes, NaN after numbers, NULL last. */
int roux_value_compare(const RouxValue *a, const RouxValue *b);

/* Converts without changing the value, or fails with ROUX_ERROR_DATA: 2.5 is no integer, and noon
 * is no date. The two roundings are a number to a decimal's scale, and a decimal to the nearest
 * double. The result may borrow from `value`, or from `scratch`, which is overwritten. */
bool roux_value_cast(const RouxValue *value, RouxType type, GString *scratch, RouxValue *result,
                     RouxError **err);
/* The same in place, with the result's bytes kept in `store`. */
bool roux_value_cast_into(RouxValue *value, RouxType type, GStringChunk *store, RouxError **err);

#endif
