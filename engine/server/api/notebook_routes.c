#include "server/call.h"

const RouxRoute roux_notebook_routes[] = {
    {0},
};
