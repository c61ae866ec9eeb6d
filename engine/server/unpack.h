/* From a request's body to blocks, on a few threads that give way to queries. Thread-safe. */
#ifndef ROUX_SERVER_UNPACK_H
#define ROUX_SERVER_UNPACK_H

#include "eventstore/intake/packer.h"

enum { ROUX_MAX_BATCH_MB = 64 }; /* as it is sent, and once it is unzipped */

/* Start it zeroed, but for the first part. */
typedef struct {
    bool is_otlp; /* or else JSON lines */
    bool is_zipped;
    int64_t now_us;         /* for events without a time */
    const char *time_field; /* of JSON lines; may be NULL */

    GPtrArray *blocks; /* GBytes */
    GString *rejects;  /* as for a rejects file */
    json_t *reasons;   /* for which the first were rejected */
    json_t *notices;   /* on the lines that were taken */
    RouxIntakeCounts counts;
    uint64_t digest; /* of the unzipped body */
    bool is_too_large;
} RouxLoad;

void roux_load_clear(RouxLoad *load);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxLoad, roux_load_clear)

typedef struct RouxUnpackers RouxUnpackers;

RouxUnpackers *roux_unpackers_new(void);
void roux_unpackers_free(RouxUnpackers *self);

/* Waits its turn, and fills the load. */
bool roux_unpack(RouxUnpackers *self, const GString *body, RouxLoad *load, RouxError **err);

#endif
