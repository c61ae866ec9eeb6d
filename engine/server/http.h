/* libmicrohttpd's calls to the server. Each connection has a thread, so they may wait. */
#ifndef ROUX_SERVER_HTTP_H
#define ROUX_SERVER_HTTP_H

#include "server/request.h"

enum { ROUX_MAX_BODY_MB = 16 };

void roux_http_on_connection(void *server, struct MHD_Connection *connection, void **context,
                             enum MHD_ConnectionNotificationCode code);
/* Once with a request's head, then for each piece of its body, then at its end. */
enum MHD_Result roux_http_on_request(void *server, struct MHD_Connection *connection,
                                     const char *path, const char *method, const char *version,
                                     const char *piece, size_t *piece_length, void **state);
void roux_http_on_done(void *server, struct MHD_Connection *connection, void **state,
                       enum MHD_RequestTerminationCode code);

#endif
