#include "server/call.h"

const RouxRoute roux_run_routes[] = {
    {0},
};
