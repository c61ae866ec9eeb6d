/* Putting stages in their outputs' places, one output at a time. */
#ifndef ROUX_TRINO_PUBLISH_H
#define ROUX_TRINO_PUBLISH_H

#include "roux/connector.h"

bool roux_trino_publish(RouxConn *conn, const RouxPlace *places, const RouxLedgerRow *rows,
                        size_t n, RouxError **err);

#endif
