/* One request in the server's process, and the parts of the server that it may use. */
#ifndef ROUX_SERVER_REQUEST_H
#define ROUX_SERVER_REQUEST_H

#include <microhttpd.h>

#include "server/answer.h"
#include "server/builds.h"
#include "server/delivery.h"
#include "server/patience.h"
#include "server/route.h"
#include "server/server.h"
#include "server/sign_in.h"
#include "server/workers.h"

struct RouxServer {
    const RouxServerSettings *settings;
    char *state_dir, *url, *cookie_name;
    char *certificate, *key;
    int64_t clock_offset_us;
    RouxPatience *patience;
    RouxDoor *door;
    RouxWorkers *workers;
    RouxBuilds *builds;
    RouxDock *dock;
    GThread *scheduler, *upkeep;
    struct MHD_Daemon *daemon;
};

/* The time, which goes on from --now if that was given. */
static inline int64_t roux_server_now_us(const RouxServer *self)
{
    return g_get_real_time() + self->clock_offset_us;
}

struct RouxRequest {
    RouxServer *server;
    struct MHD_Connection *connection;
    const RouxRoute *route; /* NULL for a file of the app */
    RouxUser user;
    json_t *params;
    GString *body;
    size_t n_received;      /* of the body, which stops growing at its limit */
    RouxDelivery *delivery; /* NULL unless it brings events */
    RouxError *error;
    bool is_cut_short; /* answered before its body was read */

    RouxAnswer answer;
    const char *media_type; /* NULL: JSON */
    GPtrArray *headers;     /* of the answer: a name, then its value */
};

RouxRequest *roux_request_new(RouxServer *server, struct MHD_Connection *connection);
void roux_request_free(RouxRequest *self);
/* And the room that it had. */
void roux_request_drop_body(RouxRequest *self);

/* NULL if it has none. */
const char *roux_request_header(const RouxRequest *self, const char *name);
const char *roux_request_cookie(const RouxRequest *self);
int roux_request_socket(const RouxRequest *self);
/* The numeric address of the client's end, or of the server's. */
char *roux_request_address(const RouxRequest *self, bool of_client);

void roux_request_add_header(RouxRequest *self, const char *name, const char *format, ...)
    ROUX_PRINTF(3);
/* An error with its own status. Returns false. */
bool roux_request_refuse(RouxRequest *self, unsigned status, RouxError **err, const char *message);
/* Sends the answer, or else the error. */
enum MHD_Result roux_request_respond(RouxRequest *self);

#endif
