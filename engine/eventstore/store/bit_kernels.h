/* Numbers packed end to end in `width` bits each, lowest bit first. */
#ifndef ROUX_EVENTSTORE_STORE_BIT_KERNELS_H
#define ROUX_EVENTSTORE_STORE_BIT_KERNELS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    ROUX_BITS_SLACK = 32,     /* bytes past the packed ones that may be read, or written */
    ROUX_MAX_CODE_WIDTH = 31, /* that is unpacked into 32 bits */
    ROUX_MAX_ODD_WIDTH = 56,  /* that one load of 64 bits holds at any shift; the next is 64 */
};

/* The width that holds numbers up to `greatest`. */
static inline unsigned roux_bits_width(uint64_t greatest)
{
    unsigned width = greatest ? 64 - (unsigned)__builtin_clzll(greatest) : 0;
    return width > ROUX_MAX_ODD_WIDTH ? 64 : width;
}

static inline size_t roux_bits_size(size_t n, unsigned width)
{
    return (n * width + 7) / 8;
}

static inline uint64_t roux_bits_at(const uint8_t *packed, unsigned width, size_t index)
{
    uint64_t word, mask = width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
    memcpy(&word, packed + index * width / 8, sizeof word);
    return word >> (index * width % 8) & mask;
}

void roux_bits_pack(const uint64_t *numbers, size_t n, unsigned width, uint8_t *packed);

/* These two work in eights, so `codes` needs room for `n` rounded up. No code comes out above
 * `limit`. */
void roux_bits_unpack(const uint8_t *packed, unsigned width, size_t n, uint32_t limit,
                      uint32_t *codes);
/* Replaces each difference, less `bias`, by the running total from `start`, modulo 2^32. */
void roux_bits_accumulate(uint32_t *codes, size_t n, uint32_t start, uint32_t bias, uint32_t limit);

/* base + number * step for each number, modulo 2^64. */
void roux_bits_unpack_words(const uint8_t *packed, unsigned width, size_t n, uint64_t base,
                            uint64_t step, uint64_t *words);

#endif
