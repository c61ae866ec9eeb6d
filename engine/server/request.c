#include "server/request.h"

#include <netdb.h>

RouxRequest *roux_request_new(RouxServer *server, struct MHD_Connection *connection)
{
    RouxRequest *self = g_new(RouxRequest, 1);
    *self = (RouxRequest){
        .server = server,
        .connection = connection,
        .params = json_object(),
        .body = g_string_new(NULL),
        .answer.body = g_string_new(NULL),
        .headers = g_ptr_array_new_with_free_func(g_free),
    };
    return self;
}

void roux_request_drop_body(RouxRequest *self)
{
    g_string_free(self->body, true);
    self->body = g_string_new(NULL);
    g_clear_pointer(&self->delivery, roux_delivery_free);
}

void roux_request_free(RouxRequest *self)
{
    roux_delivery_free(self->delivery);
    roux_user_clear(&self->user);
    json_decref(self->params);
    g_string_free(self->body, true);
    roux_error_free(self->error);
    g_string_free(self->answer.body, true);
    g_ptr_array_unref(self->headers);
    g_free(self);
}

const char *roux_request_header(const RouxRequest *self, const char *name)
{
    return MHD_lookup_connection_value(self->connection, MHD_HEADER_KIND, name);
}

const char *roux_request_cookie(const RouxRequest *self)
{
    return MHD_lookup_connection_value(self->connection, MHD_COOKIE_KIND,
                                       self->server->cookie_name);
}

int roux_request_socket(const RouxRequest *self)
{
    return MHD_get_connection_info(self->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

char *roux_request_address(const RouxRequest *self, bool of_client)
{
    struct sockaddr_storage storage;
    struct sockaddr *address = (struct sockaddr *)&storage;
    socklen_t length = sizeof storage;
    char text[NI_MAXHOST] = "";
    int socket = roux_request_socket(self);
    if ((of_client ? getpeername(socket, address, &length)
                   : getsockname(socket, address, &length)) == 0)
        getnameinfo(address, length, text, sizeof text, NULL, 0, NI_NUMERICHOST);
    return g_strdup(text);
}

void roux_request_add_header(RouxRequest *self, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(self->headers, g_strdup(name));
    g_ptr_array_add(self->headers, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

bool roux_request_refuse(RouxRequest *self, unsigned status, RouxError **err, const char *message)
{
    self->answer.status = status;
    return roux_error_set(err, ROUX_ERROR_REFUSED, "%s", message);
}

static void add_headers(const RouxRequest *self, struct MHD_Response *response)
{
    const char *const defaults[][2] = {
        {"Content-Type", self->media_type && self->answer.status < MHD_HTTP_BAD_REQUEST
                             ? self->media_type
                             : "application/json"},
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"},
        {"Cross-Origin-Opener-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"},
    };
    for (size_t i = 0; i < self->headers->len; i += 2)
        MHD_add_response_header(response, self->headers->pdata[i], self->headers->pdata[i + 1]);
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++)
        if (!MHD_get_response_header(response, defaults[i][0]))
            MHD_add_response_header(response, defaults[i][0], defaults[i][1]);
}

enum MHD_Result roux_request_respond(RouxRequest *self)
{
    RouxAnswer *answer = &self->answer;
    if (self->error && self->route && self->route->explain)
        self->route->explain(answer, self->error);
    else if (self->error)
        roux_answer_error(answer, self->error);
    /* The body lasts until the request is freed, which is after it has been sent. */
    struct MHD_Response *response = MHD_create_response_from_buffer(
        answer->body->len, answer->body->str, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    add_headers(self, response);
    enum MHD_Result result = MHD_queue_response(
        self->connection, answer->status ? answer->status : MHD_HTTP_OK, response);
    MHD_destroy_response(response);
    return result;
}
