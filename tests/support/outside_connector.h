/* A connector with SQL, for URLs such as outside:FILE. It is written as a third party's would be,
 * from the public headers alone, and keeps its tables in SQLite. */
#ifndef ROUX_TESTS_OUTSIDE_CONNECTOR_H
#define ROUX_TESTS_OUTSIDE_CONNECTOR_H

#include "roux/roux.h"

extern const RouxConnector outside_connector;

#endif
