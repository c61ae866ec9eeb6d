/* The routes, described for other programs. */
#ifndef ROUX_SERVER_OPENAPI_H
#define ROUX_SERVER_OPENAPI_H

#include "base/base.h"

/* An OpenAPI 3.1 document, made from the table of routes. */
json_t *roux_openapi(void);

#endif
