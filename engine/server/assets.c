#include "server/assets.h"

const char *roux_app_page(void)
{
    return "";
}

const RouxAsset *roux_app_asset(const char *path)
{
    (void)path;
    return NULL;
}
