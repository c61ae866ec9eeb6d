/* What one cell says about its column's type. */
#ifndef ROUX_FILES_FIT_H
#define ROUX_FILES_FIT_H

#include "connectors/files/spelling.h"

enum {
    ROUX_TRAIT_MARKER = 1 << 0,         /* NA and the like */
    ROUX_TRAIT_CODE = 1 << 1,           /* 007 or +14155550100: as a number it would lose a part */
    ROUX_TRAIT_HUGE = 1 << 2,           /* an integer past 64 bits */
    ROUX_TRAIT_INEXACT = 1 << 3,        /* a double would change it */
    ROUX_TRAIT_POINT_FRACTION = 1 << 4, /* no integer, if the decimal mark is a point */
    ROUX_TRAIT_COMMA_FRACTION = 1 << 5, /* no integer, if it is a comma */
    ROUX_TRAIT_DISPUTED = 1 << 6,       /* two of its spellings give it different values */
    ROUX_TRAIT_ADDRESS = 1 << 7,        /* 192.168.100.200 */
    ROUX_TRAIT_TIME = 1 << 8,
    ROUX_TRAIT_ZONE = 1 << 9,
    ROUX_TRAIT_NO_ZONE = 1 << 10,
    ROUX_TRAIT_SHORT_YEAR = 1 << 11, /* a date, but its century is not written */
    ROUX_TRAIT_UNIT = 1 << 12,       /* a number, but for a currency or percent sign */
    ROUX_TRAIT_STRING = 1 << 13,     /* a number, but JSON quoted it */
    ROUX_TRAIT_ODD_SIGN = 1 << 14,   /* a number, but written (12) or 12- */
    ROUX_TRAIT_BARE_POWER = 1 << 15, /* 12E4: a number, or as likely a code */
};

typedef struct {
    uint32_t spellings; /* bit i: it fits spelling i */
    uint32_t traits;
} RouxFit;

RouxFit roux_spellings_fit(RouxSpellings *spellings, const char *text, size_t length);
/* The same for the spellings of numbers alone. The text is trimmed, and not empty. */
RouxFit roux_number_fit(RouxSpellings *spellings, const char *text, size_t length);

#endif
