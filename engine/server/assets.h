/* The web app, as the build takes it from web/. Its script is empty if npm was missing. */
#ifndef ROUX_SERVER_ASSETS_H
#define ROUX_SERVER_ASSETS_H

#include <stddef.h>

/* Stands in the page for the nonce that lets the app's script add style sheets. */
#define ROUX_NONCE_MARK "{{nonce}}"

typedef struct {
    const char *path; /* "/app.js" */
    const char *media_type, *text;
} RouxAsset;

/* Every address that is neither an asset nor under /api/ gets this page. */
const char *roux_app_page(void);
/* NULL if there is none. */
const RouxAsset *roux_app_asset(const char *path);

#endif
