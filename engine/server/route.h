/* The routes under /api/v1/. One table serves the server, its workers and the OpenAPI document. */
#ifndef ROUX_SERVER_ROUTE_H
#define ROUX_SERVER_ROUTE_H

#include "base/base.h"
#include "roux/options.h"
#include "server/answer.h"

#define ROUX_API_PREFIX "/api/v1/"

typedef struct RouxCall RouxCall;       /* a request, in a worker; see call.h */
typedef struct RouxRequest RouxRequest; /* the same, in the server; see request.h */

/* The owner has them all. */
typedef enum {
    ROUX_RIGHT_VIEW,  /* of any user whose role flow.lua declares */
    ROUX_RIGHT_BUILD, /* these three are in a role's `can` */
    ROUX_RIGHT_EDIT,
    ROUX_RIGHT_INGEST,
    ROUX_RIGHT_OWNER,
    ROUX_RIGHT_PUBLIC, /* needs no sign-in */
} RouxRight;

const char *roux_right_name(RouxRight right);

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that a route is read
typedef struct {
    const char *method;
    const char *path; /* "runs/{run}/cancel"; one with a "/" first has no prefix */
    RouxRight right;
    const char *summary;
    /* From the path, and from the query of a GET or the JSON body of any other. May be NULL. */
    const RouxOptionSpec *params;
    /* A schema of api/, by name, or else a media type such as "text/csv". */
    const char *answer;

    /* Runs in a worker process, once the right is checked. */
    bool (*work)(RouxCall *, RouxError **);
    bool needs_no_flow; /* so for the owner it is not loaded, and may be broken */
    /* Runs in the server, instead of `work` or after it has succeeded. */
    bool (*handle)(RouxRequest *, RouxError **);

    /* For a route whose body holds events instead of parameters: its media type, and what runs in
     * the server before it is read. `admit` then decides when to have `work` done. */
    const char *takes;
    bool (*admit)(RouxRequest *, RouxError **);
    void (*explain)(RouxAnswer *, const RouxError *); /* NULL: roux_answer_error */
} RouxRoute;

/* Each ends with a zeroed route. The schemas of api/NAME_routes.c are in api/NAME.json. */
extern const RouxRoute roux_server_routes[], roux_query_routes[], roux_flow_routes[],
    roux_run_routes[], roux_notebook_routes[], roux_explore_routes[], roux_intake_routes[];

/* All of those in one list; NULL past its end. */
const RouxRoute *roux_route_at(size_t index);
/* Adds the path's {parts} to `params`, as texts. On a miss, `*allowed` gets the
 * methods that the path has, if any. */
const RouxRoute *roux_route_find(const char *method, const char *path, json_t *params,
                                 GString *allowed);
/* Gives the texts among `params` the kinds that the route expects. */
bool roux_route_type_params(const RouxRoute *route, json_t *params, RouxError **err);

#endif
