/* The short way to a function over plain numbers, for whoever calls it a row at a time and has
 * arguments of just its types. */
#ifndef ROUX_UDF_PLAIN_CALL_H
#define ROUX_UDF_PLAIN_CALL_H

#include "base/base.h"

typedef struct {
    RouxValue *args; /* which have their types and are never NULL; set only their numbers */
    RouxValue result;
} RouxPlainCall;

/* As roux_caller_call. */
bool roux_plain_call(RouxPlainCall *call, RouxMonitor *monitor, RouxError **err);

#endif
