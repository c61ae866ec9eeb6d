#include "server/app.h"

#include "base/hash.h"
#include "server/assets.h"
#include "server/request.h"
#include "server/users.h"

static void serve_page(RouxRequest *request)
{
    g_autofree char *nonce = roux_secret_new();
    g_string_replace(g_string_assign(request->answer.body, roux_app_page()), ROUX_NONCE_MARK, nonce,
                     0);
    request->media_type = "text/html; charset=utf-8";
    roux_request_add_header(request, "Content-Security-Policy",
                            "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-%s'; "
                            "img-src 'self' data:; connect-src 'self'; base-uri 'none'; "
                            "form-action 'none'; frame-ancestors 'none'",
                            nonce);
}

static void serve_asset(RouxRequest *request, const RouxAsset *asset)
{
    g_autofree char *hash = roux_hash(asset->text, strlen(asset->text));
    const char *known = roux_request_header(request, MHD_HTTP_HEADER_IF_NONE_MATCH);
    request->media_type = asset->media_type;
    roux_request_add_header(request, MHD_HTTP_HEADER_CACHE_CONTROL, "no-cache");
    roux_request_add_header(request, MHD_HTTP_HEADER_ETAG, "\"%s\"", hash);
    if (known && strstr(known, hash))
        request->answer.status = MHD_HTTP_NOT_MODIFIED;
    else
        g_string_assign(request->answer.body, asset->text);
}

void roux_request_serve_app(RouxRequest *request, const char *path)
{
    const RouxAsset *asset = roux_app_asset(path);
    if (asset)
        serve_asset(request, asset);
    else
        serve_page(request);
}
