#include "server/sign_in.h"

#include "base/hash.h"
#include "base/mutex.h"
#include "server/origin.h"
#include "server/request.h"
#include "server/throttle.h"
#include "server/users.h"

enum { SIGN_IN_SECONDS = 7 * 86400, MAX_SIGN_INS = 100 /* of one user */ };

typedef struct {
    char *cookie_hash, *name;
    char *stamp; /* of the user's secrets at the time */
    int64_t ends_us;
} SignIn;

struct RouxDoor {
    char *owner_hash;
    pthread_mutex_t mutex; /* for the sign-ins */
    GQueue sign_ins;       /* the oldest first */
    pthread_mutex_t
        guessing; /* for the throttle, and so that one password at a time takes its 64 MB */
    RouxThrottle *throttle;
};

void roux_user_clear(RouxUser *user)
{
    g_free(user->name);
    g_free(user->role);
}

static void sign_in_free(void *data)
{
    SignIn *sign_in = data;
    g_free(sign_in->cookie_hash);
    g_free(sign_in->name);
    g_free(sign_in->stamp);
    g_free(sign_in);
}

RouxDoor *roux_door_new(const char *owner_token)
{
    RouxDoor *self = g_new0(RouxDoor, 1);
    self->owner_hash = roux_secret_hash(owner_token);
    self->throttle = roux_throttle_new();
    pthread_mutex_init(&self->mutex, NULL);
    pthread_mutex_init(&self->guessing, NULL);
    return self;
}

void roux_door_free(RouxDoor *self)
{
    g_free(self->owner_hash);
    g_queue_clear_full(&self->sign_ins, sign_in_free);
    g_hash_table_unref(self->throttle);
    pthread_mutex_destroy(&self->mutex);
    pthread_mutex_destroy(&self->guessing);
    g_free(self);
}

/* Users */

/* If the file is damaged, the owner can still come in. */
static json_t *read_users(const RouxServer *server)
{
    g_autoptr(RouxError) error = NULL;
    json_t *users = roux_users_read(server->state_dir, &error);
    if (!users)
        server->settings->flow.log(server->settings->flow.data, NULL, true, error->message);
    return users;
}

static char *stamp_of(const json_t *user)
{
    return g_strconcat(roux_options_text(user, "token", ""),
                       roux_options_text(user, "password", ""), NULL);
}

/* `user` is NULL for the owner. Returns true. */
static bool admit(RouxRequest *request, const char *name, const json_t *user)
{
    request->user = (RouxUser){g_strdup(user ? name : ROUX_OWNER_NAME),
                               user ? g_strdup(roux_options_text(user, "role", "")) : NULL};
    return true;
}

/* `*users` is set unless the token is the owner's. */
static bool admit_by_token(RouxRequest *request, const char *token, json_t **users)
{
    g_autofree char *hash = roux_secret_hash(token);
    if (g_str_equal(hash, request->server->door->owner_hash))
        return admit(request, NULL, NULL);
    *users = read_users(request->server);
    const char *name = roux_users_find_token(*users, token);
    return name && admit(request, name, json_object_get(*users, name));
}

static bool admit_by_password(RouxRequest *request, const char *name, json_t **users)
{
    *users = read_users(request->server);
    const json_t *user = json_object_get(*users, name);
    return roux_user_has_password(user, roux_options_text(request->params, "password", "")) &&
           admit(request, name, user);
}

/* Sign-ins */

static int compare_cookie(const void *sign_in, const void *hash)
{
    return strcmp(((const SignIn *)sign_in)->cookie_hash, hash);
}

/* These two need the lock. */

static GList *find_sign_in(const RouxRequest *request)
{
    const char *cookie = roux_request_cookie(request);
    g_autofree char *hash = cookie ? roux_secret_hash(cookie) : NULL;
    return hash ? g_queue_find_custom(&request->server->door->sign_ins, hash, compare_cookie)
                : NULL;
}

static void end_sign_in(RouxDoor *door, GList *link)
{
    sign_in_free(link->data);
    g_queue_delete_link(&door->sign_ins, link);
}

static bool admit_by_cookie(RouxRequest *request)
{
    ROUX_HOLD_MUTEX(&request->server->door->mutex);
    const GList *link = find_sign_in(request);
    const SignIn *sign_in = link ? link->data : NULL;
    if (!sign_in || sign_in->ends_us < g_get_real_time())
        return false;
    if (!sign_in->stamp)
        return admit(request, NULL, NULL);
    g_autoptr(json_t) users = read_users(request->server);
    const json_t *user = json_object_get(users, sign_in->name);
    g_autofree char *stamp = stamp_of(user);
    return user && g_str_equal(stamp, sign_in->stamp) && admit(request, sign_in->name, user);
}

static void set_cookie(RouxRequest *request, const char *value, int seconds)
{
    const char *origin = roux_request_header(request, MHD_HTTP_HEADER_ORIGIN);
    bool is_secure = request->server->certificate || (origin && g_str_has_prefix(origin, "https:"));
    roux_request_add_header(
        request, MHD_HTTP_HEADER_SET_COOKIE,
        "%s=%s; Path=" ROUX_API_PREFIX "; Max-Age=%d; HttpOnly; SameSite=Strict%s",
        request->server->cookie_name, value, seconds, is_secure ? "; Secure" : "");
}

static void begin_sign_in(RouxRequest *request, const json_t *users)
{
    RouxDoor *door = request->server->door;
    const char *name = request->user.name;
    g_autofree char *cookie = roux_secret_new();
    SignIn *sign_in = g_new(SignIn, 1);
    *sign_in = (SignIn){roux_secret_hash(cookie), g_strdup(name),
                        request->user.role ? stamp_of(json_object_get(users, name)) : NULL,
                        g_get_real_time() + (int64_t)SIGN_IN_SECONDS * G_USEC_PER_SEC};
    set_cookie(request, cookie, SIGN_IN_SECONDS);

    ROUX_HOLD_MUTEX(&door->mutex);
    g_queue_push_tail(&door->sign_ins, sign_in);
    size_t n_own = 0;
    for (GList *link = door->sign_ins.tail, *older; link; link = older) {
        older = link->prev;
        if (g_str_equal(((SignIn *)link->data)->name, name) && ++n_own > MAX_SIGN_INS)
            end_sign_in(door, link);
    }
}

/* Requests */

static bool fail_unknown(RouxRequest *request, const char *message, RouxError **err)
{
    roux_request_add_header(request, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    return roux_request_refuse(request, MHD_HTTP_UNAUTHORIZED, err, message);
}

bool roux_request_identify(RouxRequest *request, RouxError **err)
{
    static const char scheme[] = "Bearer ";
    const char *header = roux_request_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
    g_autoptr(json_t) users = NULL;
    if (header && g_ascii_strncasecmp(header, scheme, strlen(scheme)) == 0)
        return admit_by_token(request, header + strlen(scheme), &users) ||
               fail_unknown(request, "the token is not valid", err);
    if (admit_by_cookie(request))
        return roux_request_check_origin(
            request, !g_str_equal(request->route->method, MHD_HTTP_METHOD_GET), err);
    fail_unknown(request, "you are not signed in", err);
    return roux_error_hint(err, "Sign in, or send the header \"Authorization: Bearer TOKEN\".");
}

bool roux_request_sign_in(RouxRequest *request, RouxError **err)
{
    RouxDoor *door = request->server->door;
    const char *token = roux_options_text(request->params, "token", NULL);
    const char *name = roux_options_text(request->params, "name", "");
    g_autofree char *address = roux_request_address(request, true);
    g_autofree char *name_key = roux_hash(name, strlen(name));
    ROUX_HOLD_MUTEX(&door->guessing);
    int64_t now_us = g_get_monotonic_time();
    int seconds = MAX(roux_throttle_wait(door->throttle, address, now_us),
                      token ? 0 : roux_throttle_wait(door->throttle, name_key, now_us));
    if (seconds) {
        roux_request_add_header(request, MHD_HTTP_HEADER_RETRY_AFTER, "%d", seconds);
        roux_request_refuse(request, MHD_HTTP_TOO_MANY_REQUESTS, err, "too many sign-ins failed");
        return roux_error_hint(err, "Try again in %d s.", seconds);
    }
    g_autoptr(json_t) users = NULL;
    if (token ? admit_by_token(request, token, &users) : admit_by_password(request, name, &users)) {
        begin_sign_in(request, users);
        return roux_answer_json_take(&request->answer, json_object());
    }
    roux_throttle_count(door->throttle, address, now_us);
    roux_throttle_count(door->throttle, name_key, now_us);
    return fail_unknown(request, token ? "the token is not valid" : "wrong name or password", err);
}

bool roux_request_sign_out(RouxRequest *request, G_GNUC_UNUSED RouxError **err)
{
    ROUX_HOLD_MUTEX(&request->server->door->mutex);
    GList *link = find_sign_in(request);
    if (link)
        end_sign_in(request->server->door, link);
    set_cookie(request, "", 0);
    return roux_answer_json_take(&request->answer, json_object());
}
