/* SQL that matches the rows of an increment's tables by their key. The increment owns the text. */
#ifndef ROUX_BUILD_KEYS_H
#define ROUX_BUILD_KEYS_H

#include "build/increment.h"

typedef struct {
    RouxIncrement *increment;
    const char *current; /* the condition on the table's rows that a key's is the one in force */
    bool has_null_key;   /* some row has, so keys must be compared in the slower way */
} RouxKeyedWrite;

RouxKeyedWrite roux_merge_of(RouxIncrement *self);

size_t roux_keys_count(const RouxIncrement *self);
/* As the table spells it. */
const char *roux_keys_name(const RouxIncrement *self, const RouxTable *table, size_t index);
/* Each name in a form such as "%I IS NULL". */
const char *roux_keys_list(RouxIncrement *self, const RouxTable *table, const char *form,
                           const char *separator);
/* A subquery's FROM and WHERE, for the rows _roux_o of `inner` with the key of `outer`'s row. */
const char *roux_keys_partners(const RouxKeyedWrite *merge, const RouxTable *outer,
                               const RouxTable *inner);
bool roux_keys_have_null(RouxIncrement *self, const RouxTable *table, bool *found, RouxError **err);

#endif
