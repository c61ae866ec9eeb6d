#include "server/users.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/state_files.h"
#include "base/text.h"
#include "roux/options.h"

enum { SECRET_BYTES = 32, MAX_NAME_BYTES = 100 };

static void start_sodium(void)
{
    if (sodium_init() < 0)
        g_error("libsodium cannot start");
}

static char *hex_of(const uint8_t bytes[SECRET_BYTES])
{
    return sodium_bin2hex(g_malloc(2 * SECRET_BYTES + 1), 2 * SECRET_BYTES + 1, bytes,
                          SECRET_BYTES);
}

char *roux_secret_new(void)
{
    uint8_t bytes[SECRET_BYTES];
    start_sodium();
    randombytes_buf(bytes, sizeof bytes);
    return hex_of(bytes);
}

char *roux_secret_hash(const char *secret)
{
    uint8_t hash[SECRET_BYTES];
    start_sodium();
    crypto_generichash(hash, sizeof hash, (const uint8_t *)secret, strlen(secret), NULL, 0);
    return hex_of(hash);
}

json_t *roux_users_read(const char *state_dir, RouxError **err)
{
    g_autofree char *path = g_build_filename(state_dir, "users.json", NULL);
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return json_object();
    g_autoptr(json_t) file = json_load_file(path, 0, NULL);
    json_t *users = json_object_get(file, "users");
    int64_t format = roux_options_integer(file, "format", 0);
    if (format > ROUX_USERS_FORMAT) {
        roux_error_set(err, ROUX_ERROR_IO,
                       ".roux/users.json is in format %" G_GINT64_FORMAT
                       ", which is newer than this Roux's (%d)",
                       format, ROUX_USERS_FORMAT);
        roux_error_hint(err, "Upgrade Roux.");
    } else if (!json_is_object(users)) {
        roux_error_set(err, ROUX_ERROR_IO, ".roux/users.json is damaged, or cannot be read");
        roux_error_hint(err, "Restore it, or remove it and add the users again.");
    } else {
        return json_incref(users);
    }
    return NULL;
}

static bool update_locked(const char *state_dir, bool (*change)(json_t *, void *, RouxError **),
                          void *data, RouxError **err)
{
    g_autoptr(json_t) users = roux_users_read(state_dir, err);
    if (!users || !change(users, data, err))
        return false;
    g_autofree char *path = g_build_filename(state_dir, "users.json", NULL);
    g_autoptr(json_t) files = json_object();
    json_object_set_new_nocheck(files, path,
                                json_pack("{si sO}", "format", ROUX_USERS_FORMAT, "users", users));
    return roux_state_files_write(files, err);
}

bool roux_users_update(const char *state_dir, bool (*change)(json_t *, void *, RouxError **),
                       void *data, RouxError **err)
{
    g_autofree char *lock_path = g_build_filename(state_dir, "users.lock", NULL);
    g_mkdir_with_parents(state_dir, 0777);
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        return roux_error_errno(err, "cannot open %s", lock_path);
    bool is_updated = flock(lock, LOCK_EX) == 0 ? update_locked(state_dir, change, data, err)
                                                : roux_error_errno(err, "cannot lock the users");
    close(lock);
    return is_updated;
}

bool roux_user_check_name(const char *name, RouxError **err)
{
    if (g_ascii_strcasecmp(name, ROUX_OWNER_NAME) == 0) {
        roux_error_set(err, ROUX_ERROR_USAGE, "the name \"" ROUX_OWNER_NAME "\" is taken");
        return roux_error_hint(err, "The flow's owner signs in with ROUX_TOKEN.");
    }
    if (strlen(name) <= MAX_NAME_BYTES && g_utf8_validate(name, -1, NULL) &&
        g_regex_match_simple("^\\w[\\w.@+-]*\\z", name, 0, 0))
        return true;
    g_autofree char *shown = roux_excerpt(name, strlen(name));
    roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" is not a valid name for a user", shown);
    return roux_error_hint(err, "Use up to %d letters, digits and _ . @ + -", MAX_NAME_BYTES);
}

static bool hash_password(char hash[crypto_pwhash_STRBYTES], const char *password)
{
    start_sodium();
    return crypto_pwhash_str(hash, password, strlen(password), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                             crypto_pwhash_MEMLIMIT_INTERACTIVE) == 0;
}

bool roux_user_set_password(json_t *user, const char *password, RouxError **err)
{
    char hash[crypto_pwhash_STRBYTES];
    if (!g_utf8_validate(password, -1, NULL) ||
        g_utf8_strlen(password, -1) < ROUX_MIN_PASSWORD_CHARACTERS)
        return roux_error_set(err, ROUX_ERROR_USAGE,
                              "a password is at least %d characters of UTF-8",
                              ROUX_MIN_PASSWORD_CHARACTERS);
    if (!hash_password(hash, password))
        return roux_error_errno(err, "cannot hash the password");
    json_object_set_new(user, "password", json_string(hash));
    return true;
}

bool roux_user_has_password(const json_t *user, const char *password)
{
    char hash[crypto_pwhash_STRBYTES] = "";
    if (!g_strlcpy(hash, roux_options_text(user, "password", ""), sizeof hash)) {
        hash_password(hash, password);
        return false;
    }
    start_sodium();
    return crypto_pwhash_str_verify(hash, password, strlen(password)) == 0;
}

void roux_user_set_token(json_t *user, const char *token)
{
    g_autofree char *hash = roux_secret_hash(token);
    json_object_set_new(user, "token", json_string(hash));
}

const char *roux_users_find_token(const json_t *users, const char *token)
{
    g_autofree char *hash = roux_secret_hash(token);
    const char *name;
    const json_t *user;
    json_object_foreach ((json_t *)users, name, user)
        if (g_str_equal(roux_options_text(user, "token", ""), hash))
            return name;
    return NULL;
}
