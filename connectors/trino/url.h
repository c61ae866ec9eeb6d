/* trino[+https]://user[:password]@host[:port]/catalog[/schema][?name=value&…] */
#ifndef ROUX_TRINO_URL_H
#define ROUX_TRINO_URL_H

#include "base/base.h"
#include "roux/connector.h"

typedef struct {
    bool secure;
    char *host;
    int port;
    char *origin;   /* https://host:port, which is all that a message may show */
    char *user;     /* may be NULL with a token */
    char *password; /* these three may be NULL, and always are unless it is secure */
    char *token;
    char *ca_file;
    char *catalog; /* these two in lower case, as Trino keeps them */
    char *schema;  /* may be NULL */
    int retry_seconds;
} RouxTrinoUrl;

/* `url` must be zeroed, and is to be cleared even after a failure. */
bool roux_trino_url_parse(const RouxConnSettings *settings, RouxTrinoUrl *url, RouxError **err);
void roux_trino_url_clear(RouxTrinoUrl *url);
/* A link that the server gave, unless it leads anywhere else. */
char *roux_trino_url_follow(const RouxTrinoUrl *url, const char *link, RouxError **err);

#endif
