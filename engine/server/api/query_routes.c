#include "server/call.h"

const RouxRoute roux_query_routes[] = {
    {0},
};
