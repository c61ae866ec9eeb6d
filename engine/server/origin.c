#include "server/origin.h"

#include "server/request.h"

/* Of "name:port" or "[address]:port", in lower case. NULL if it is neither. */
static char *host_in(const char *authority)
{
    g_autofree char *url = g_strconcat("http://", authority, NULL);
    g_autofree char *host = NULL;
    bool is_valid = !strpbrk(authority, "@/?#\\%") &&
                    g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL);
    return is_valid ? g_ascii_strdown(host, -1) : NULL;
}

static bool is_listed(const char *const *names, const char *host)
{
    for (; host && names && *names; names++)
        if (g_ascii_strcasecmp(*names, host) == 0)
            return true;
    return false;
}

bool roux_request_check_host(RouxRequest *request, RouxError **err)
{
    const RouxServerSettings *settings = request->server->settings;
    const char *header = roux_request_header(request, MHD_HTTP_HEADER_HOST);
    g_autofree char *host = header ? host_in(header) : NULL;
    g_autofree char *address = roux_request_address(request, false);
    const char *own[] = {"localhost", "127.0.0.1", "::1", settings->host, address, NULL};
    if (is_listed(own, host) || is_listed(settings->more_hosts, host))
        return true;
    roux_request_refuse(request, MHD_HTTP_FORBIDDEN, err, "this server is not known by that name");
    return roux_error_hint(err, "If it should be, start it with --allow-host NAME.");
}

/* A proxy may have rewritten the Host, so a name that was allowed will do as well. */
static bool is_own_origin(const RouxRequest *request, const char *origin)
{
    const char *authority = strstr(origin, "://");
    if (!authority)
        return false;
    authority += strlen("://");
    g_autofree char *host = host_in(authority);
    return g_ascii_strcasecmp(authority, roux_request_header(request, MHD_HTTP_HEADER_HOST)) == 0 ||
           (is_listed(request->server->settings->more_hosts, host) &&
            roux_request_header(request, "Sec-Fetch-Site"));
}

bool roux_request_check_origin(RouxRequest *request, bool needs_proof, RouxError **err)
{
    const char *origin = roux_request_header(request, MHD_HTTP_HEADER_ORIGIN);
    const char *site = roux_request_header(request, "Sec-Fetch-Site");
    bool is_foreign = (origin && !is_own_origin(request, origin)) ||
                      (site && !g_str_equal(site, "same-origin") && !g_str_equal(site, "none"));
    if (!is_foreign && (origin || !needs_proof))
        return true;
    roux_request_refuse(request, MHD_HTTP_FORBIDDEN, err,
                        "the request is not from Roux's own page");
    return roux_error_hint(err, "A program should send a token, and no Origin header.");
}
