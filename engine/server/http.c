#include "server/http.h"

#include <poll.h>
#include <unistd.h>

#include "server/app.h"
#include "server/dispatch.h"
#include "server/origin.h"

enum { MAX_PUBLIC_BODY_BYTES = 4096, LINGER_MS = 2000 };

void roux_http_on_connection(void *server, struct MHD_Connection *connection,
                             G_GNUC_UNUSED void **context, enum MHD_ConnectionNotificationCode code)
{
    int socket = roux_request_socket(&(RouxRequest){.connection = connection});
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        roux_patience_wait(((RouxServer *)server)->patience, socket);
    else
        roux_patience_rest(((RouxServer *)server)->patience, socket);
}

static size_t max_body_bytes(const RouxRequest *request)
{
    if (request->delivery)
        return (size_t)ROUX_MAX_BATCH_MB << 20;
    return request->user.name ? (size_t)ROUX_MAX_BODY_MB << 20 : MAX_PUBLIC_BODY_BYTES;
}

static bool check_body_size(RouxRequest *request, size_t n_bytes, RouxError **err)
{
    if (n_bytes <= max_body_bytes(request))
        return !request->delivery || roux_delivery_hold(request, n_bytes, err);
    g_autofree char *most = g_format_size_full(max_body_bytes(request), G_FORMAT_SIZE_IEC_UNITS);
    roux_request_refuse(request, MHD_HTTP_CONTENT_TOO_LARGE, err, "the request is too large");
    return roux_error_hint(err, "Send at most %s at a time.", most);
}

static size_t stated_length(const RouxRequest *request)
{
    const char *length = roux_request_header(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? g_ascii_strtoull(length, NULL, 10) : 0;
}

/* All that can be refused before the body is read. */
static bool accept_head(RouxRequest *request, const char *method, const char *path, RouxError **err)
{
    if (!roux_request_check_host(request, err))
        return false;
    if (g_str_equal(method, MHD_HTTP_METHOD_GET) && !g_str_has_prefix(path, "/api/"))
        return check_body_size(request, stated_length(request), err);
    return roux_request_check_origin(request, false, err) &&
           roux_request_route(request, method, path, err) &&
           (request->route->right == ROUX_RIGHT_PUBLIC || roux_request_identify(request, err)) &&
           roux_request_admit(request, err) &&
           check_body_size(request, stated_length(request), err);
}

static enum MHD_Result respond(RouxRequest *request)
{
    roux_request_drop_body(request);
    enum MHD_Result result = roux_request_respond(request);
    roux_patience_wait(request->server->patience, roux_request_socket(request));
    roux_patience_allow(request->server->patience, roux_request_socket(request),
                        request->answer.body->len);
    return result;
}

static enum MHD_Result take_head(RouxRequest *request, const char *method, const char *path)
{
    roux_patience_wait(request->server->patience, roux_request_socket(request));
    bool is_head = g_str_equal(method, MHD_HTTP_METHOD_HEAD);
    bool has_body =
        stated_length(request) || roux_request_header(request, MHD_HTTP_HEADER_TRANSFER_ENCODING);
    if (accept_head(request, is_head ? MHD_HTTP_METHOD_GET : method, path, &request->error) ||
        !has_body)
        return MHD_YES;
    request->is_cut_short = true;
    return respond(request);
}

/* No answer can be sent in the middle of a body, so one of unstated length is read on for a while.
 */
static enum MHD_Result take_piece(RouxRequest *request, const char *piece, size_t length)
{
    request->n_received += length;
    if (!request->error && check_body_size(request, request->n_received, &request->error)) {
        g_string_append_len(request->body, piece, (gssize)length);
        roux_patience_allow(request->server->patience, roux_request_socket(request), length);
    }
    size_t most = MAX(max_body_bytes(request), (size_t)ROUX_MAX_BODY_MB << 20);
    return request->n_received <= 4 * most ? MHD_YES : MHD_NO;
}

enum MHD_Result roux_http_on_request(void *server, struct MHD_Connection *connection,
                                     const char *path, const char *method,
                                     G_GNUC_UNUSED const char *version, const char *piece,
                                     size_t *piece_length, void **state)
{
    if (!*state)
        return take_head(*state = roux_request_new(server, connection), method, path);
    RouxRequest *request = *state;
    size_t length = *piece_length;
    *piece_length = 0;
    if (length)
        return take_piece(request, piece, length);
    roux_patience_rest(request->server->patience, roux_request_socket(request));
    if (!request->error && request->route)
        roux_request_dispatch(request, &request->error);
    else if (!request->error)
        roux_request_serve_app(request, path);
    return respond(request);
}

/* To close on unread bytes would reset the connection, and the client lose the answer. */
static void linger(int socket)
{
    char unread[16 << 10];
    int64_t end_us = g_get_monotonic_time() + LINGER_MS * 1000L;
    shutdown(socket, SHUT_WR);
    while (g_get_monotonic_time() < end_us &&
           poll(&(struct pollfd){socket, POLLIN, 0}, 1, LINGER_MS) > 0 &&
           read(socket, unread, sizeof unread) > 0)
        continue;
}

void roux_http_on_done(void *server, G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                       enum MHD_RequestTerminationCode code)
{
    RouxRequest *request = g_steal_pointer(state);
    if (!request)
        return;
    if (code == MHD_REQUEST_TERMINATED_COMPLETED_OK && request->is_cut_short)
        linger(roux_request_socket(request));
    roux_patience_wait(((RouxServer *)server)->patience, roux_request_socket(request));
    roux_request_free(request);
}
