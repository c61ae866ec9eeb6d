/* An option that says whom to tell: { command = { ... }, url = ... }. */
#ifndef ROUX_FLOW_RECEIVERS_H
#define ROUX_FLOW_RECEIVERS_H

#include "base/base.h"

/* Checks the option of that name, if it is set. No message quotes the URL or an argument. */
bool roux_receivers_check(json_t *options, const char *name, RouxError **err);

#endif
