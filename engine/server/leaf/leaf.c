#include "server/leaf/leaf.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <sodium.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <unistd.h>

#include "connectors/leaves/message.h"
#include "eventstore/store/disk.h"
#include "server/leaf/actions.h"
#include "server/listener.h"

#define LOCK_FILE ".leaf"
#define IDENTITY_FILE ".leaf-identity"
#define BEARER "Bearer "

enum { MAX_CONNECTIONS = 512, SILENCE_SECONDS = 10, DRAIN_POLL_US = 1000, GRACE_POLLS = 200 };

struct RouxLeafServer {
    unsigned char token_hash[crypto_generichash_BYTES];
    char *url, *identity, *certificate, *key;
    int lock_fd;
    RouxLeafStore *store;
    struct MHD_Daemon *daemon;
    atomic_int n_connections, n_requests; /* the second only of those with the token */
};

typedef struct {
    const RouxLeafAction *action;
    GString *body;
} Request;

static void hash_token(const char *token, unsigned char *hash)
{
    crypto_generichash(hash, crypto_generichash_BYTES, (const unsigned char *)token, strlen(token),
                       NULL, 0);
}

/* Hashes are compared, so that the time tells nothing of the token's length either. */
static bool has_token(const RouxLeafServer *self, struct MHD_Connection *connection)
{
    const char *header =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_AUTHORIZATION);
    if (!header || !g_str_has_prefix(header, BEARER))
        return false;
    unsigned char hash[crypto_generichash_BYTES];
    hash_token(header + strlen(BEARER), hash);
    return sodium_memcmp(hash, self->token_hash, sizeof hash) == 0;
}

static enum MHD_Result respond_take(struct MHD_Connection *connection, unsigned status,
                                    GString *body)
{
    size_t length = body->len;
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback(
        length, g_string_free(body, false), g_free);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
    if (status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static bool is_too_large(uint64_t n_bytes)
{
    return n_bytes > (uint64_t)ROUX_MAX_LEAF_REQUEST_MB << 20;
}

/* All that can be refused is, before the body is read. */
static enum MHD_Result take_head(RouxLeafServer *self, struct MHD_Connection *connection,
                                 const char *method, const char *path, void **state)
{
    const RouxLeafAction *action =
        g_str_equal(method, MHD_HTTP_METHOD_POST) ? roux_leaf_action_at(path) : NULL;
    const char *length =
        MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (!has_token(self, connection))
        return respond_take(connection, MHD_HTTP_UNAUTHORIZED, g_string_new(NULL));
    if (!action)
        return respond_take(connection, MHD_HTTP_NOT_FOUND, g_string_new(NULL));
    if (length && is_too_large(g_ascii_strtoull(length, NULL, 10)))
        return respond_take(connection, MHD_HTTP_CONTENT_TOO_LARGE, g_string_new(NULL));
    *state = g_memdup2(&(Request){action, g_string_new(NULL)}, sizeof(Request));
    self->n_requests++;
    return MHD_YES;
}

static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, G_GNUC_UNUSED const char *version,
                                  const char *piece, size_t *piece_length, void **state)
{
    RouxLeafServer *self = data;
    const Request *request = *state;
    if (!request)
        return take_head(self, connection, method, path, state);
    if (!*piece_length)
        return respond_take(connection, MHD_HTTP_OK,
                            roux_leaf_act(self->store, request->action, request->body));
    g_string_append_len(request->body, piece, (gssize)*piece_length);
    *piece_length = 0;
    return is_too_large(request->body->len) ? MHD_NO : MHD_YES;
}

static void on_done(void *data, G_GNUC_UNUSED struct MHD_Connection *connection, void **state,
                    G_GNUC_UNUSED enum MHD_RequestTerminationCode code)
{
    Request *request = g_steal_pointer(state);
    if (!request)
        return;
    g_string_free(request->body, true);
    g_free(request);
    ((RouxLeafServer *)data)->n_requests--;
}

static void on_connection(void *data, G_GNUC_UNUSED struct MHD_Connection *connection,
                          G_GNUC_UNUSED void **context, enum MHD_ConnectionNotificationCode code)
{
    ((RouxLeafServer *)data)->n_connections += code == MHD_CONNECTION_NOTIFY_STARTED ? 1 : -1;
}

/* Two leaves of one folder would count its rows twice. */
static bool lock_folder(RouxLeafServer *self, const char *dir, RouxError **err)
{
    g_autofree char *path = g_build_filename(dir, LOCK_FILE, NULL);
    g_mkdir_with_parents(dir, 0777);
    self->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (self->lock_fd < 0)
        return roux_error_errno(err, "cannot write in %s", dir);
    if (flock(self->lock_fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED, "another leaf is serving %s", dir);
    return roux_error_hint(err, "Wait until it has ended, or give this one a folder of its own.");
}

/* It stays with the folder, so that whoever asks can tell an empty disk from the one it knew. */
static bool identify_folder(RouxLeafServer *self, const char *dir, RouxError **err)
{
    g_autofree char *path = g_build_filename(dir, IDENTITY_FILE, NULL);
    if (g_file_get_contents(path, &self->identity, NULL, NULL) &&
        g_uuid_string_is_valid(self->identity))
        return true;
    g_free(self->identity);
    self->identity = g_uuid_string_random();
    return roux_file_replace(path, self->identity, err);
}

static bool start_daemon(RouxLeafServer *self, int listener, RouxError **err)
{
    RouxDaemonSettings settings = {
        .listener = listener,
        .certificate = self->certificate,
        .key = self->key,
        .max_connections = MAX_CONNECTIONS,
        .silence_seconds = SILENCE_SECONDS,
        .on_connection = on_connection,
        .on_request = on_request,
        .on_done = on_done,
        .data = self,
    };
    self->daemon = roux_daemon_start(&settings, err);
    return self->daemon != NULL;
}

RouxLeafServer *roux_leaf_server_start(const RouxLeafSettings *settings, RouxError **err)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
    g_autoptr(RouxLeafServer) self = g_new(RouxLeafServer, 1);
    *self = (RouxLeafServer){.lock_fd = -1};
    hash_token(settings->token, self->token_hash);
    if (!roux_read_pem(settings->certificate, &self->certificate, err) ||
        !roux_read_pem(settings->key, &self->key, err) || !lock_folder(self, settings->dir, err) ||
        !identify_folder(self, settings->dir, err))
        return NULL;
    int port = settings->port, listener = roux_listen(settings->host, &port, err);
    if (listener < 0)
        return NULL;
    self->url = roux_listener_url(settings->host, port, self->certificate != NULL);
    self->store = roux_leaf_store_new(settings, self->url, self->identity);
    return start_daemon(self, listener, err) ? g_steal_pointer(&self) : NULL;
}

const char *roux_leaf_server_url(const RouxLeafServer *self)
{
    return self->url;
}

/* A connection that has not shown the token is given only a moment to. */
static void drain(RouxLeafServer *self)
{
    int listener = MHD_quiesce_daemon(self->daemon);
    shutdown(listener, SHUT_RDWR);
    for (int n_polls = 0; self->n_requests || (self->n_connections && n_polls < GRACE_POLLS);
         n_polls++)
        g_usleep(DRAIN_POLL_US);
    MHD_stop_daemon(self->daemon);
    close(listener);
}

void roux_leaf_server_free(RouxLeafServer *self)
{
    if (!self)
        return;
    if (self->daemon)
        drain(self);
    roux_leaf_store_free(self->store);
    if (self->lock_fd >= 0)
        close(self->lock_fd);
    g_free(self->certificate);
    g_free(self->key);
    g_free(self->identity);
    g_free(self->url);
    g_free(self);
    curl_global_cleanup();
}
