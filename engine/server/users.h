/* The users besides the owner, in .roux/users.json, which holds only hashes of their secrets. */
#ifndef ROUX_SERVER_USERS_H
#define ROUX_SERVER_USERS_H

#include "base/base.h"

#define ROUX_OWNER_NAME "owner"

enum { ROUX_USERS_FORMAT = 1, ROUX_MIN_PASSWORD_CHARACTERS = 8 };

/* {NAME: {"role", "token", "password"}}, the last of which may be absent. Empty without a file. */
json_t *roux_users_read(const char *state_dir, RouxError **err);
/* Has `change` edit those, and saves them, with no other process in between. */
bool roux_users_update(const char *state_dir, bool (*change)(json_t *, void *data, RouxError **),
                       void *data, RouxError **err);

bool roux_user_check_name(const char *name, RouxError **err);
bool roux_user_set_password(json_t *user, const char *password, RouxError **err);
/* It takes as long if `user` is NULL, or has no password. */
bool roux_user_has_password(const json_t *user, const char *password);
void roux_user_set_token(json_t *user, const char *token);
/* The name of the user who has it, or NULL. */
const char *roux_users_find_token(const json_t *users, const char *token);

/* 256 random bits, in hex. */
char *roux_secret_new(void);
/* Secrets are compared by these, so that the time taken tells nothing of them. */
char *roux_secret_hash(const char *secret);

#endif
