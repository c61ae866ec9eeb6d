/* What a text seems to hold. It is advice, and never changes a type. */
#ifndef ROUX_PROFILE_MEANING_H
#define ROUX_PROFILE_MEANING_H

#include "base/base.h"

typedef enum {
    ROUX_MEANS_NOTHING,
    ROUX_MEANS_EMAIL,
    ROUX_MEANS_URL,
    ROUX_MEANS_COUNTRY,
    ROUX_MEANS_IP_ADDRESS,
} RouxMeaning;
enum { ROUX_N_MEANINGS = ROUX_MEANS_IP_ADDRESS + 1 };

RouxMeaning roux_meaning_of(const char *bytes, size_t length);
const char *roux_meaning_name(RouxMeaning meaning);

#endif
