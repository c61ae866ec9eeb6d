#include "server/assets.h"

#include "base/base.h"
#include "base/embed.h"
#include "notebook/assets.h"

extern const char roux_app_html[], roux_app_script[], roux_app_style[];

ROUX_EMBED_TEXT(roux_app_html, ROUX_APP_PAGE_PATH);
ROUX_EMBED_TEXT(roux_app_script, ROUX_APP_SCRIPT_PATH);
ROUX_EMBED_TEXT(roux_app_style, ROUX_APP_STYLE_PATH);

static const char page_without_app[] =
    "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\"><title>Roux</title>"
    "<h1>This Roux was built without its web app</h1>"
    "<p>To have it, install npm and build Roux again. The scheduler and the "
    "<a href=\"/api/v1/openapi.json\">HTTP API</a> work without it.</p></html>\n";

static const RouxAsset assets[] = {
    {"/app.js", "text/javascript; charset=utf-8", roux_app_script},
    {"/app.css", "text/css; charset=utf-8", roux_app_style},
    {"/charts.js", "text/javascript; charset=utf-8", roux_chart_script},
};

const char *roux_app_page(void)
{
    return *roux_app_script ? roux_app_html : page_without_app;
}

const RouxAsset *roux_app_asset(const char *path)
{
    for (size_t i = 0; i < G_N_ELEMENTS(assets); i++)
        if (g_str_equal(assets[i].path, path))
            return &assets[i];
    return NULL;
}
