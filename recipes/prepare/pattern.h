/* Users' regular expressions, which are PCRE2's. A database's own engine is given only those that
 * mean the same in every engine. */
#ifndef ROUX_RECIPES_PREPARE_PATTERN_H
#define ROUX_RECIPES_PREPARE_PATTERN_H

#include "base/base.h"

/* A dot matches a line end too, and $ only the very end. */
GRegex *roux_pattern_compile(const char *pattern, RouxError **err);

typedef enum {
    ROUX_PATTERN_PORTABLE,
    ROUX_PATTERN_PORTABLE_ON_ASCII, /* it has \d, \s or \w */
    ROUX_PATTERN_NOT_PORTABLE,
} RouxPortability;

/* Of a pattern that compiles. */
RouxPortability roux_pattern_portability(const char *pattern);

/* Turns a replacement in which $1 is a group, and $$ a dollar sign, into one in which `mark` starts
 * a group and a backslash escapes. With no mark, the result is for GRegex. `*highest` is the
 * highest group that it names. */
char *roux_pattern_replacement(const char *with, char mark, int *highest);

#endif
