/* The files of the web app. They hold no data, so anyone may have them. */
#ifndef ROUX_SERVER_APP_H
#define ROUX_SERVER_APP_H

#include "server/route.h"

void roux_request_serve_app(RouxRequest *request, const char *path);

#endif
