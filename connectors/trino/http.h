/* Requests to one coordinator: signed in, stopped by the monitor, and repeated where that is safe.
 */
#ifndef ROUX_TRINO_HTTP_H
#define ROUX_TRINO_HTTP_H

#include "connectors/trino/url.h"

typedef struct RouxTrinoHttp RouxTrinoHttp;

typedef struct {
    const char *url;
    const char *body;         /* makes it a POST; NULL: a GET */
    const GPtrArray *headers; /* "Name: value"; may be NULL */
    bool only_once;           /* it is not sent again if it may have arrived */
} RouxTrinoRequest;

/* `url` must outlive it. */
RouxTrinoHttp *roux_trino_http_new(const RouxTrinoUrl *url);
void roux_trino_http_free(RouxTrinoHttp *http);

/* Overwrites `answer` with the body of a 200 that is not empty. */
bool roux_trino_http_send(RouxTrinoHttp *http, RouxTrinoRequest request, RouxMonitor *monitor,
                          GString *answer, RouxError **err);
/* One brief try, which no monitor stops. */
void roux_trino_http_delete(RouxTrinoHttp *http, const char *url);
/* The last answer's header of that name, by index; NULL past the last. */
const char *roux_trino_http_header(const RouxTrinoHttp *http, const char *name, size_t index);

/* Whether the last request ran out of retries, so that tidying up would only wait again. */
bool roux_trino_http_is_lost(const RouxTrinoHttp *http);

#endif
