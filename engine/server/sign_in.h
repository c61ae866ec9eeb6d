/* Who a request is from: by a token, or by the cookie of a sign-in. Sign-ins are kept in memory,
 * and end when the user's token or password changes. Thread-safe. */
#ifndef ROUX_SERVER_SIGN_IN_H
#define ROUX_SERVER_SIGN_IN_H

#include "server/route.h"

typedef struct RouxDoor RouxDoor;

typedef struct {
    char *name; /* NULL: nobody */
    char *role; /* NULL for the owner */
} RouxUser;

void roux_user_clear(RouxUser *user);

RouxDoor *roux_door_new(const char *owner_token);
void roux_door_free(RouxDoor *self);

/* Sets the request's user, or fails with 401. */
bool roux_request_identify(RouxRequest *request, RouxError **err);
/* With the parameters "token", or "name" and "password". */
bool roux_request_sign_in(RouxRequest *request, RouxError **err);
bool roux_request_sign_out(RouxRequest *request, RouxError **err);

#endif
