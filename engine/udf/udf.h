/* udf/ runs users' functions over rows.
 *
 *   udf.h     a function that flow.lua declares, and its code
 *   caller.h  calling one on one thread, through one of the runners in runner.h;
 *             plain_call.h is its short cut
 *   apply.h   streaming rows through one on every core
 *   wasm/     from a module or C source to native code, and running that safely */
#ifndef ROUX_UDF_UDF_H
#define ROUX_UDF_UDF_H

#include "base/base.h"
#include "roux/connector.h"
#include "roux/recipe.h"

enum { ROUX_UDF_MAX_ARGS = 32 };

typedef struct RouxUdfCode RouxUdfCode;
typedef struct RouxSandbox RouxSandbox;

/* Its strings are borrowed. Threads may share it. */
struct RouxUdf {
    const char *name;
    RouxSource place; /* of its declaration; it has no text */
    size_t n_args;
    RouxType args[ROUX_UDF_MAX_ARGS];
    RouxType returns;
    bool takes_null;        /* otherwise a NULL argument gives NULL, without a call */
    double timeout_seconds; /* for one call */
    size_t memory_mb;       /* for one thread */

    /* A module or C source, by its path from `dir`. */
    const char *wasm, *source, *export;
    const char *dir, *state_dir;

    /* Or else Lua. The sandbox holds the function in its registry, under ROUX_UDF_FUNCTION. */
    RouxSandbox *(*open_script)(const RouxUdf *, RouxMonitor *, RouxError **);
    const char *digest; /* of all that the function can reach */
    const void *data;   /* for `open_script` */

    RouxUdfCode *code; /* loaded on first use, and the same from then on */
};

#define ROUX_UDF_FUNCTION "roux.udf"

/* Copies all of `declared` but its code. It reads no file. */
RouxUdf *roux_udf_new(const RouxUdf *declared);
void roux_udf_free(RouxUdf *udf);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxUdf, roux_udf_free)

/* `udfs` ends with NULL, and may be NULL. A miss is an error that suggests a name. */
const RouxUdf *roux_udf_find(const RouxUdf *const *udfs, const char *name, RouxError **err);
bool roux_udf_check_arity(const RouxUdf *udf, size_t n_args, RouxError **err);

/* Compiles it, if need be, and refuses code that cannot be called as declared. */
bool roux_udf_prepare(const RouxUdf *udf, RouxMonitor *monitor, RouxError **err);
/* A hash of its code and of how it is called. NULL if the code cannot be had. */
char *roux_udf_hash(const RouxUdf *udf);
/* Names it in an error, and places that at its declaration. Returns false. */
bool roux_udf_blame(const RouxUdf *udf, RouxError **err);
/* Names it and the arguments of one call in an error. Returns false. */
bool roux_udf_name_call(const RouxUdf *udf, const RouxValue *args, RouxError **err);

#endif
