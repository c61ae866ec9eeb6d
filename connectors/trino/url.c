#include "connectors/trino/url.h"

enum { HTTP_PORT = 80, HTTPS_PORT = 443, TRINO_PORT = 8080 };
enum { DEFAULT_RETRY_SECONDS = 30, MAX_RETRY_SECONDS = 86400 };

/* It quotes nothing, since any part of a malformed URL may be a piece of its password. */
static bool fail(const char *fault, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_USAGE, "the Trino URL %s", fault);
    return roux_error_hint(err, "Write trino://user@host:port/catalog/schema, or trino+https://"
                                "user:password@host:port/catalog/schema?ca_file=PATH. Within a "
                                "part, write @ as %%40, / as %%2F and %% as %%25.");
}

static bool may_spill_password(const char *url)
{
    return g_regex_match_simple("://.*[@/?].*@|#", url, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

static bool read_path(RouxTrinoUrl *url, const char *path, const char *schema, RouxError **err)
{
    g_auto(GStrv) parts = g_strsplit(path + (*path == '/'), "/", -1);
    if (!parts[0] || !*parts[0])
        return fail("names no catalog", err);
    if (g_strv_length(parts) > 2)
        return fail("has more than a catalog and a schema in its path", err);
    if (!schema && parts[1] && *parts[1])
        schema = parts[1];
    url->catalog = g_ascii_strdown(parts[0], -1);
    url->schema = schema ? g_ascii_strdown(schema, -1) : NULL;
    return true;
}

static bool read_parameters(RouxTrinoUrl *url, const char *query, const char *base_dir,
                            RouxError **err)
{
    g_autoptr(GHashTable) parameters =
        g_uri_parse_params(query ? query : "", -1, "&", G_URI_PARAMS_NONE, NULL);
    if (!parameters)
        return fail("has a malformed parameter", err);
    const char *token = g_hash_table_lookup(parameters, "token");
    const char *ca_file = g_hash_table_lookup(parameters, "ca_file");
    const char *retry = g_hash_table_lookup(parameters, "retry_seconds");
    if (g_hash_table_size(parameters) != (guint)(!!token + !!ca_file + !!retry))
        return fail("has a parameter other than token, ca_file and retry_seconds", err);

    gint64 seconds = DEFAULT_RETRY_SECONDS;
    if (retry && !g_ascii_string_to_signed(retry, 10, 0, MAX_RETRY_SECONDS, &seconds, NULL))
        return fail("has a retry_seconds that is not a whole number from 0 to 86400", err);
    url->retry_seconds = (int)seconds;
    url->token = g_strdup(token);
    if (ca_file)
        url->ca_file = g_build_filename(g_path_is_absolute(ca_file) ? "" : base_dir, ca_file, NULL);
    return true;
}

/* Trino decodes no escapes in a header, and a line break would start another. */
static bool fits_header(const char *text)
{
    while (text && g_ascii_isprint(*text))
        text++;
    return !text || !*text;
}

static bool check_parts(const RouxTrinoUrl *url, RouxError **err)
{
    if (!url->secure && (url->password || url->token || url->ca_file)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "the Trino URL has a %s, but does not ask for TLS",
                       url->password ? "password"
                       : url->token  ? "token"
                                     : "ca_file");
        return roux_error_hint(err, "Start it with trino+https://. Roux sends no secret in clear.");
    }
    if (url->password && url->token)
        return fail("has both a password and a token", err);
    if (!url->user && !url->token)
        return fail("names no user", err);
    if (!fits_header(url->user) || !fits_header(url->token) || !fits_header(url->catalog) ||
        !fits_header(url->schema))
        return fail("has a user, token, catalog or schema that is not printable ASCII", err);
    return true;
}

bool roux_trino_url_parse(const RouxConnSettings *settings, RouxTrinoUrl *url, RouxError **err)
{
    g_autoptr(GUri) uri =
        g_uri_parse(settings->url, G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_QUERY, NULL);
    if (!uri || may_spill_password(settings->url))
        return fail("is malformed", err);
    if (!g_uri_get_host(uri) || !*g_uri_get_host(uri))
        return fail("names no host", err);
    const char *user = g_uri_get_user(uri);
    url->secure = g_str_has_suffix(g_uri_get_scheme(uri), "+https");
    url->host = g_ascii_strdown(g_uri_get_host(uri), -1);
    url->port = g_uri_get_port(uri);
    if (url->port < 0)
        url->port = url->secure ? HTTPS_PORT : TRINO_PORT;
    url->origin = g_uri_join(G_URI_FLAGS_NONE, url->secure ? "https" : "http", NULL, url->host,
                             url->port, "", NULL, NULL);
    url->user = user && *user ? g_strdup(user) : NULL;
    url->password = g_strdup(g_uri_get_password(uri));
    return read_path(url, g_uri_get_path(uri), settings->schema, err) &&
           read_parameters(url, g_uri_get_query(uri), settings->base_dir, err) &&
           check_parts(url, err);
}

void roux_trino_url_clear(RouxTrinoUrl *url)
{
    char *parts[] = {url->host,  url->origin,  url->user,    url->password,
                     url->token, url->ca_file, url->catalog, url->schema};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_free(parts[i]);
}

static bool is_same_origin(const RouxTrinoUrl *url, GUri *link)
{
    int port = g_uri_get_port(link);
    if (port < 0)
        port = url->secure ? HTTPS_PORT : HTTP_PORT;
    return g_str_equal(g_uri_get_scheme(link), url->secure ? "https" : "http") &&
           g_uri_get_host(link) && g_ascii_strcasecmp(g_uri_get_host(link), url->host) == 0 &&
           port == url->port;
}

char *roux_trino_url_follow(const RouxTrinoUrl *url, const char *link, RouxError **err)
{
    g_autoptr(GUri) uri = g_uri_parse(link, G_URI_FLAGS_ENCODED, NULL);
    if (uri && is_same_origin(url, uri)) {
        /* Put together anew, so that libcurl cannot find another host in it than GLib did. */
        const char *query = g_uri_get_query(uri);
        return g_strconcat(url->origin, g_uri_get_path(uri), query ? "?" : NULL, query, NULL);
    }
    roux_error_set(err, ROUX_ERROR_CONNECTION,
                   "Trino at %s sent a link to another scheme, host or port", url->origin);
    roux_error_hint(err, "Roux does not follow it. Behind a proxy, the coordinator needs "
                         "http-server.process-forwarded=true.");
    return NULL;
}
