/* An option that says whom to tell: { command = { ... }, url = ... }. */
#ifndef ROUX_FLOW_RECEIVERS_H
#define ROUX_FLOW_RECEIVERS_H

#include "base/base.h"

/* No message quotes the URL or an argument. */
bool roux_receivers_check(json_t *receivers, RouxError **err);

#endif
