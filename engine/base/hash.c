#include "base/hash.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

char *roux_hash(const void *bytes, size_t length)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

char *roux_hash_json(const json_t *json)
{
    g_autofree char *text = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    return roux_hash(text, text ? strlen(text) : 0);
}
