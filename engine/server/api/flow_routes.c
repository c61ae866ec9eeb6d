#include "server/call.h"

const RouxRoute roux_flow_routes[] = {
    {0},
};
