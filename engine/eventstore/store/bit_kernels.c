#include "eventstore/store/bit_kernels.h"

#include <glib.h>

#include "eventstore/simd.h"

#if ROUX_HAS_AVX2_CODE
#include <immintrin.h>
#endif

void roux_bits_pack(const uint64_t *numbers, size_t n, unsigned width, uint8_t *packed)
{
    if (width == 64) {
        memcpy(packed, numbers, n * sizeof *numbers);
        return;
    }
    uint64_t pending = 0;
    unsigned n_pending = 0;
    for (size_t i = 0; i < n; i++) {
        pending |= numbers[i] << n_pending;
        n_pending += width;
        memcpy(packed, &pending, sizeof pending);
        packed += n_pending / 8;
        pending >>= n_pending & ~7U;
        n_pending %= 8;
    }
}

#if ROUX_HAS_AVX2_CODE
/* Eight codes take `width` bytes, so every eight lie alike. Each half of a vector is loaded with
 * the bytes of four; a shuffle brings each code's bytes to its lane, and a shift lines it up. */
ROUX_AVX2 static void unpack_vectors(const uint8_t *packed, unsigned width, size_t n,
                                     uint32_t limit, uint32_t *codes)
{
    enum { MAX_WIDTH_IN_FOUR_BYTES = 25 };
    int half = (int)width / 2;
    __m256i first_bits =
        _mm256_sub_epi32(_mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                                            _mm256_set1_epi32((int)width)),
                         _mm256_set_m128i(_mm_set1_epi32(half * 8), _mm_setzero_si128()));
    __m256i shifts = _mm256_and_si256(first_bits, _mm256_set1_epi32(7));
    __m256i places = _mm256_add_epi32(
        _mm256_mullo_epi32(_mm256_srli_epi32(first_bits, 3), _mm256_set1_epi32(0x01010101)),
        _mm256_set1_epi32(0x03020100));
    __m256i mask = _mm256_set1_epi32((int)((1U << width) - 1));
    __m256i limits = _mm256_set1_epi32((int)limit);
    __m256i later_places = _mm256_add_epi8(places, _mm256_set1_epi8(1));
    __m256i later_shifts = _mm256_sub_epi32(_mm256_set1_epi32(8), shifts);

#pragma GCC unroll 4
    for (size_t i = 0; i < n; i += 8, packed += width) {
        __m256i bytes = _mm256_loadu2_m128i((const void *)(packed + half), (const void *)packed);
        __m256i eight = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, places), shifts);
        if (width > MAX_WIDTH_IN_FOUR_BYTES)
            eight = _mm256_or_si256(
                eight, _mm256_sllv_epi32(_mm256_shuffle_epi8(bytes, later_places), later_shifts));
        eight = _mm256_min_epu32(_mm256_and_si256(eight, mask), limits);
        _mm256_storeu_si256((void *)(codes + i), eight);
    }
}

ROUX_AVX2 static void accumulate_vectors(uint32_t *codes, size_t n, uint32_t start, uint32_t bias,
                                         uint32_t limit)
{
    __m256i total = _mm256_set1_epi32((int)start), biases = _mm256_set1_epi32((int)bias);
    __m256i limits = _mm256_set1_epi32((int)limit), last = _mm256_set1_epi32(7);
    for (size_t i = 0; i < n; i += 8) {
        __m256i sums = _mm256_add_epi32(_mm256_loadu_si256((const void *)(codes + i)), biases);
        sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 4));
        sums = _mm256_add_epi32(sums, _mm256_slli_si256(sums, 8));
        __m256i ends = _mm256_shuffle_epi32(sums, 0xFF);
        sums = _mm256_add_epi32(sums, _mm256_permute2x128_si256(ends, ends, 0x08));
        _mm256_storeu_si256((void *)(codes + i),
                            _mm256_min_epu32(_mm256_add_epi32(sums, total), limits));
        total = _mm256_add_epi32(total, _mm256_permutevar8x32_epi32(sums, last));
    }
}
#endif

void roux_bits_unpack(const uint8_t *packed, unsigned width, size_t n, uint32_t limit,
                      uint32_t *codes)
{
#if ROUX_HAS_AVX2_CODE
    if (roux_simd_is_on()) {
        unpack_vectors(packed, width, n, limit, codes);
        return;
    }
#endif
    for (size_t i = 0; i < n; i++) {
        uint32_t code = (uint32_t)roux_bits_at(packed, width, i);
        codes[i] = MIN(code, limit);
    }
}

void roux_bits_accumulate(uint32_t *codes, size_t n, uint32_t start, uint32_t bias, uint32_t limit)
{
#if ROUX_HAS_AVX2_CODE
    if (roux_simd_is_on()) {
        accumulate_vectors(codes, n, start, bias, limit);
        return;
    }
#endif
    for (size_t i = 0; i < n; i++) {
        start += codes[i] + bias;
        codes[i] = MIN(start, limit);
    }
}

ROUX_KERNEL(roux_bits_unpack_words,
            (const uint8_t *packed, unsigned width, size_t n, uint64_t base, uint64_t step,
             uint64_t *words),
            (packed, width, n, base, step, words))
{
    if (width == 64 && base == 0 && step == 1) {
        memcpy(words, packed, n * sizeof *words);
        return;
    }
    for (size_t i = 0; i < n; i++)
        words[i] = base + roux_bits_at(packed, width, i) * step;
}
