#include "eventstore/store/seal.h"

#include <string.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h> /* the same functions, on the widest vectors that there are */
#else
#include <xxhash.h>
#endif

uint64_t roux_checksum(const void *bytes, size_t size, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, size, seed);
}

static uint64_t checksum_of_sealed(const void *bytes, size_t size)
{
    size_t skipped = offsetof(RouxSeal, magic);
    return roux_checksum((const char *)bytes + skipped, size - skipped, 0);
}

void roux_seal_write(void *bytes, size_t size, const char *magic)
{
    RouxSeal seal = {.size = (uint32_t)size, .format = ROUX_STORE_FORMAT};
    memcpy(seal.magic, magic, sizeof seal.magic);
    memcpy(bytes, &seal, sizeof seal);
    seal.checksum = checksum_of_sealed(bytes, size);
    memcpy(bytes, &seal, sizeof seal);
}

bool roux_seal_read(const void *bytes, size_t room, const char *magic, RouxSeal *seal)
{
    if (room < sizeof *seal)
        return false;
    memcpy(seal, bytes, sizeof *seal);
    return memcmp(seal->magic, magic, sizeof seal->magic) == 0 && seal->size >= sizeof *seal &&
           seal->size <= room && seal->checksum == checksum_of_sealed(bytes, seal->size);
}

bool roux_seal_check_format(const RouxSeal *seal, RouxError **err)
{
    if (seal->format <= ROUX_STORE_FORMAT)
        return true;
    roux_error_set(err, ROUX_ERROR_REFUSED, "it has format %u, and this Roux reads up to format %d",
                   seal->format, ROUX_STORE_FORMAT);
    return roux_error_hint(err, "Use the newer Roux that wrote it.");
}
