/* Counts failed sign-ins by a key, such as an address, and says when there have been too many. */
#ifndef ROUX_SERVER_THROTTLE_H
#define ROUX_SERVER_THROTTLE_H

#include "base/base.h"

enum { ROUX_THROTTLE_FAILURES = 5, ROUX_THROTTLE_SECONDS = 60 };

typedef GHashTable RouxThrottle;

RouxThrottle *roux_throttle_new(void);
/* How many seconds must pass before another try; 0 if none. */
int roux_throttle_wait(RouxThrottle *throttle, const char *key, int64_t now_us);
void roux_throttle_count(RouxThrottle *throttle, const char *key, int64_t now_us);

#endif
