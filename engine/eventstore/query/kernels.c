#include "eventstore/query/kernels.h"

#include <math.h>
#include <string.h>

#include "eventstore/simd.h"
#include "eventstore/store/block.h"

#define EACH(statement)                                                                            \
    for (size_t i = 0; i < n; i++)                                                                 \
    statement

ROUX_KERNEL(roux_kernel_scale,
            (size_t n, const uint32_t *restrict codes, int64_t base, int64_t step,
             int64_t *restrict out),
            (n, codes, base, step, out))
{
    uint32_t short_step = (uint32_t)step; /* vectors multiply 32 bits by 32 in one step */
    if (step == 1)
        EACH(out[i] = (int64_t)((uint64_t)base + codes[i]));
    else if (step == short_step)
        EACH(out[i] = (int64_t)((uint64_t)base + (uint64_t)codes[i] * short_step));
    else
        EACH(out[i] = (int64_t)((uint64_t)base + codes[i] * (uint64_t)step));
}

ROUX_KERNEL(roux_kernel_is_below,
            (size_t n, const uint32_t *restrict codes, uint32_t bound, uint8_t *restrict out),
            (n, codes, bound, out))
{
    EACH(out[i] = (int32_t)codes[i] < (int32_t)bound);
}

ROUX_KERNEL(roux_kernel_look_up,
            (size_t n, const uint32_t *restrict codes, const int64_t *restrict table,
             int64_t *restrict out),
            (n, codes, table, out))
{
#pragma GCC unroll 4
    EACH(out[i] = table[codes[i]]);
}

ROUX_KERNEL(roux_kernel_look_up_flags,
            (size_t n, const uint32_t *restrict codes, const uint8_t *restrict table,
             uint8_t *restrict out),
            (n, codes, table, out))
{
#pragma GCC unroll 4
    EACH(out[i] = table[codes[i]]);
}

ROUX_KERNEL(roux_kernel_look_up_labels,
            (size_t n, const uint32_t *restrict codes, const uint32_t *restrict table,
             uint32_t *restrict out, bool *has_unset),
            (n, codes, table, out, has_unset))
{
    uint32_t greatest = 0;
#pragma GCC unroll 4
    EACH(out[i] = table[codes[i]]);
    EACH(greatest = MAX(greatest, out[i]));
    *has_unset = greatest == UINT32_MAX;
}

ROUX_KERNEL(roux_kernel_pair,
            (size_t n, const uint32_t *restrict first, const uint32_t *restrict second,
             uint32_t n_second, uint32_t *restrict out),
            (n, first, second, n_second, out))
{
    EACH(out[i] = first[i] * n_second + second[i]);
}

ROUX_KERNEL(roux_kernel_quotients,
            (size_t n, const int64_t *words, int64_t base, uint64_t span, uint64_t step,
             int64_t *out),
            (n, words, base, span, step, out))
{
    /* Multiplying by a rounded-up reciprocal is exact while span * step fits in 64 bits. */
    uint64_t product, reciprocal = UINT64_MAX / step + 1;
    if (step > 1 && !__builtin_mul_overflow(span, step, &product))
        EACH(out[i] =
                 (int64_t)((__uint128_t)((uint64_t)words[i] - (uint64_t)base) * reciprocal >> 64));
    else
        EACH(out[i] = (int64_t)(((uint64_t)words[i] - (uint64_t)base) / step));
}

ROUX_KERNEL(roux_kernel_narrow,
            (size_t n, const int64_t *restrict words, const uint8_t *restrict valid, int64_t base,
             uint32_t gap, uint32_t *restrict out),
            (n, words, valid, base, gap, out))
{
    EACH(out[i] = (uint32_t)words[i] - (uint32_t)base);
    if (valid)
        EACH(out[i] = valid[i] ? out[i] : gap);
}

#define COMPARE(op)                                                                                \
    switch (op) {                                                                                  \
    case ROUX_OP_NOT_EQUAL:                                                                        \
        EACH(out[i] = a[i] != b[i]);                                                               \
        break;                                                                                     \
    case ROUX_OP_LESS:                                                                             \
        EACH(out[i] = a[i] < b[i]);                                                                \
        break;                                                                                     \
    case ROUX_OP_AT_MOST:                                                                          \
        EACH(out[i] = a[i] <= b[i]);                                                               \
        break;                                                                                     \
    case ROUX_OP_GREATER:                                                                          \
        EACH(out[i] = a[i] > b[i]);                                                                \
        break;                                                                                     \
    case ROUX_OP_AT_LEAST:                                                                         \
        EACH(out[i] = a[i] >= b[i]);                                                               \
        break;                                                                                     \
    default:                                                                                       \
        EACH(out[i] = a[i] == b[i]);                                                               \
    }

ROUX_KERNEL(roux_kernel_integers,
            (RouxOp op, size_t n, const int64_t *restrict a, const int64_t *restrict b,
             int64_t *restrict out),
            (op, n, a, b, out))
{
    if (op == ROUX_OP_ADD)
        EACH(out[i] = (int64_t)((uint64_t)a[i] + (uint64_t)b[i]));
    else if (op == ROUX_OP_SUBTRACT)
        EACH(out[i] = (int64_t)((uint64_t)a[i] - (uint64_t)b[i]));
    else if (op == ROUX_OP_MULTIPLY)
        EACH(out[i] = (int64_t)((uint64_t)a[i] * (uint64_t)b[i]));
    else
        COMPARE(op)
}

ROUX_KERNEL(roux_kernel_mark_equal,
            (size_t n, const int64_t *restrict words, int64_t item, int64_t *restrict truths),
            (n, words, item, truths))
{
    EACH(truths[i] |= words[i] == item);
}

ROUX_KERNEL(roux_kernel_compare_doubles,
            (RouxOp op, size_t n, const double *restrict a, const double *restrict b,
             int64_t *restrict out),
            (op, n, a, b, out)){COMPARE(op)}

ROUX_KERNEL(roux_kernel_doubles,
            (RouxOp op, size_t n, const double *restrict a, const double *restrict b,
             double *restrict out, uint8_t *restrict valid),
            (op, n, a, b, out, valid))
{
    if (op == ROUX_OP_ADD) {
        EACH(out[i] = a[i] + b[i]);
    } else if (op == ROUX_OP_SUBTRACT) {
        EACH(out[i] = a[i] - b[i]);
    } else if (op == ROUX_OP_MULTIPLY) {
        EACH(out[i] = a[i] * b[i]);
    } else if (op == ROUX_OP_BUCKET) {
        EACH(out[i] = floor(a[i] / b[i]) * b[i]);
    } else {
        EACH(out[i] = a[i] / b[i]);
        EACH(valid[i] &= b[i] != 0);
    }
    EACH(valid[i] &= !__builtin_isnan(out[i]));
}

ROUX_KERNEL(roux_kernel_math,
            (RouxMath math, size_t n, const double *restrict reals, double *restrict out,
             uint8_t *restrict valid),
            (math, n, reals, out, valid))
{
    if (math == ROUX_MATH_ABS) {
        EACH(out[i] = fabs(reals[i]));
    } else if (math == ROUX_MATH_FLOOR) {
        EACH(out[i] = floor(reals[i]));
    } else if (math == ROUX_MATH_CEILING) {
        EACH(out[i] = ceil(reals[i]));
    } else if (math == ROUX_MATH_ROUND) { /* as SQLite does it */
        EACH(out[i] = fabs(reals[i]) > 0x1p52 ? reals[i]
                                              : trunc(reals[i] + copysign(0.5, reals[i])) + 0.0);
    } else if (math == ROUX_MATH_SQRT) {
        EACH(valid[i] &= reals[i] >= 0);
        EACH(out[i] = sqrt(fabs(reals[i])));
    } else {
        EACH(valid[i] &= reals[i] > 0);
        EACH(out[i] = valid[i] ? log(reals[i]) : 0);
    }
}

/* Vectors have no such conversion, but a small integer can be put into a double's low bits. */
static inline double small_to_double(int64_t word)
{
    uint64_t bits = UINT64_C(0x4338000000000000) + (uint64_t)word;
    double shifted;
    memcpy(&shifted, &bits, sizeof shifted);
    return shifted - 0x1.8p52;
}

ROUX_KERNEL(roux_kernel_to_doubles,
            (size_t n, const int64_t *restrict words, bool is_small, double divisor,
             double *restrict out),
            (n, words, is_small, divisor, out))
{
    if (is_small)
        EACH(out[i] = small_to_double(words[i]));
    else
        EACH(out[i] = (double)words[i]);
    if (divisor != 1)
        EACH(out[i] /= divisor);
}

ROUX_KERNEL(roux_kernel_both,
            (size_t n, const uint8_t *restrict a, const uint8_t *restrict b, uint8_t *restrict out),
            (n, a, b, out))
{
    EACH(out[i] = a[i] & b[i]);
}

ROUX_KERNEL(roux_kernel_connect,
            (size_t n, int64_t decisive, const int64_t *restrict truths,
             const uint8_t *restrict known, int64_t *restrict out, uint8_t *restrict valid),
            (n, decisive, truths, known, out, valid))
{
    if (!valid && decisive) {
        EACH(out[i] |= truths[i]);
    } else if (!valid) {
        EACH(out[i] &= truths[i]);
    } else {
        EACH(out[i] = known[i] & (truths[i] == decisive) ? decisive : out[i]);
        EACH(valid[i] = (valid[i] & known[i]) | (out[i] == decisive));
    }
}

ROUX_KERNEL(roux_kernel_blend,
            (size_t n, const int64_t *restrict truths, const uint8_t *restrict known,
             const int64_t *restrict words, const uint8_t *restrict words_valid,
             int64_t *restrict out, uint8_t *restrict valid),
            (n, truths, known, words, words_valid, out, valid))
{
    uint8_t chosen[ROUX_CHUNK_ROWS];
    if (truths)
        EACH(chosen[i] = known[i] & (uint8_t)truths[i]);
    const uint8_t *takes = truths ? chosen : known;
    EACH(out[i] ^= (out[i] ^ words[i]) & -(int64_t)takes[i]);
    EACH(valid[i] ^= (valid[i] ^ words_valid[i]) & takes[i]);
}

enum { N_COPIES = 4 };

/* Adds `term`, an expression in i, to the sum of each row's group. */
#define SCATTER(term)                                                                              \
    do {                                                                                           \
        if (n_groups == 1) {                                                                       \
            int64_t sum = 0;                                                                       \
            EACH(sum += (term));                                                                   \
            sums[0] += sum;                                                                        \
            break;                                                                                 \
        }                                                                                          \
        int64_t copies[N_COPIES][ROUX_FEW_GROUPS + 8];                                             \
        for (size_t copy = 0; copy < N_COPIES; copy++)                                             \
            memset(copies[copy], 0, n_groups * sizeof(int64_t));                                   \
        size_t n_even = n - n % N_COPIES;                                                          \
        for (size_t first = 0; first < n_even; first += N_COPIES)                                  \
            for (size_t copy = 0, i = first; copy < N_COPIES; copy++, i++)                         \
                copies[copy][groups[i]] += (term);                                                 \
        for (size_t i = n_even; i < n; i++)                                                        \
            copies[0][groups[i]] += (term);                                                        \
        for (size_t copy = 0; copy < N_COPIES; copy++)                                             \
            for (size_t group = 0; group < n_groups; group++)                                      \
                sums[group] += copies[copy][group];                                                \
    } while (0)

ROUX_KERNEL(roux_kernel_count,
            (size_t n, const uint32_t *restrict groups, size_t n_groups,
             const uint8_t *restrict valid, int64_t *restrict sums),
            (n, groups, n_groups, valid, sums))
{
    if (n_groups > ROUX_FEW_GROUPS || n < 4 * n_groups)
        EACH(sums[groups[i]] += !valid || !valid[i]);
    else if (valid)
        SCATTER(valid[i] ^ 1);
    else
        SCATTER(1);
}

ROUX_KERNEL(roux_kernel_sum,
            (size_t n, const uint32_t *restrict groups, size_t n_groups,
             const int64_t *restrict words, const uint8_t *restrict valid, int64_t *restrict sums),
            (n, groups, n_groups, words, valid, sums))
{
    if (valid)
        SCATTER(words[i] & -(int64_t)valid[i]);
    else
        SCATTER(words[i]);
}

ROUX_KERNEL(roux_kernel_rank,
            (size_t n, const void *restrict numbers, bool are_doubles, uint64_t flip,
             const uint8_t *restrict valid, uint64_t *restrict ranks),
            (n, numbers, are_doubles, flip, valid, ranks))
{
    const int64_t *words = numbers;
    if (are_doubles)
        EACH(ranks[i] = (uint64_t)roux_order_bits(words[i]) ^ flip);
    else
        EACH(ranks[i] = (uint64_t)words[i] ^ flip);
    if (valid)
        EACH(ranks[i] &= -(uint64_t)valid[i]);
}

ROUX_KERNEL(roux_kernel_greatest,
            (size_t n, const uint32_t *restrict groups, size_t n_groups,
             const uint64_t *restrict ranks, uint64_t *restrict best),
            (n, groups, n_groups, ranks, best))
{
    if (n_groups == 1) {
        uint64_t greatest = *best, n_better = 0;
        EACH(n_better += ranks[i] > greatest);
        for (size_t i = 0; n_better && i < n; i++)
            greatest = MAX(greatest, ranks[i]);
        *best = greatest;
    } else if (n_groups <= ROUX_FEW_GROUPS) { /* where a new best soon becomes rare */
        EACH(if (__builtin_expect(ranks[i] > best[groups[i]], 0)) best[groups[i]] = ranks[i]);
    } else {
        EACH(best[groups[i]] = MAX(best[groups[i]], ranks[i]));
    }
}

ROUX_KERNEL(roux_kernel_join,
            (size_t n, const uint32_t *restrict upper, const uint32_t *restrict lower,
             uint64_t *restrict words),
            (n, upper, lower, words))
{
    EACH(words[i] = (uint64_t)upper[i] << 32 | lower[i]);
}

ROUX_KERNEL(roux_kernel_enclose,
            (size_t n, const uint64_t *restrict words, RouxRectangle *restrict box),
            (n, words, box))
{
    int32_t upper_low = box->low[0], upper_high = box->high[0];
    int32_t lower_low = box->low[1], lower_high = box->high[1];
    for (size_t i = 0; i < n; i++) {
        int32_t upper = (int32_t)(words[i] >> 32), lower = (int32_t)words[i];
        upper_low = MIN(upper_low, upper);
        upper_high = MAX(upper_high, upper);
        lower_low = MIN(lower_low, lower);
        lower_high = MAX(lower_high, lower);
    }
    *box = (RouxRectangle){{upper_low, lower_low}, {upper_high, lower_high}};
}

ROUX_KERNEL(roux_kernel_place,
            (size_t n, const uint64_t *restrict words, const RouxRectangle *restrict box,
             uint32_t *restrict places),
            (n, words, box, places))
{
    uint32_t top = (uint32_t)box->low[0], left = (uint32_t)box->low[1];
    uint32_t width = (uint32_t)box->high[1] - left + 1;
    EACH(places[i] = ((uint32_t)(words[i] >> 32) - top) * width + ((uint32_t)words[i] - left));
}

ROUX_KERNEL(roux_kernel_bucket,
            (size_t n, const double *restrict reals, uint32_t *restrict buckets),
            (n, reals, buckets))
{
    enum { KEPT_BITS = 7, ONE = 1023 << KEPT_BITS };
    for (size_t i = 0; i < n; i++) {
        uint64_t bits;
        memcpy(&bits, &reals[i], sizeof bits);
        int32_t size = (int32_t)(bits << 1 >> (53 - KEPT_BITS));
        size = size == 0 ? ONE : size + (size >= ONE);
        buckets[i] = (uint32_t)size << 1 | (uint32_t)(bits >> 63);
    }
}

/* Where few are set, 64 are gathered into a word at a time. `flags` has that many to spare. */
static inline size_t select_flags(size_t n, uint8_t *restrict flags, uint16_t *restrict rows)
{
    size_t n_rows = 0;
    uint16_t n_set = 0;
    EACH(n_set += flags[i]);
    if (n_set > n / 8) {
#pragma GCC unroll 8
        for (size_t i = 0; i < n; i++) {
            rows[n_rows] = (uint16_t)i;
            n_rows += flags[i];
        }
        return n_rows;
    }
    memset(flags + n, 0, 64);
    for (size_t first = 0; n_rows < n_set; first += 64) {
        uint64_t bits = 0, eight;
        for (size_t j = 0; j < 64; j += 8) {
            memcpy(&eight, flags + first + j, sizeof eight);
            bits |= (GUINT64_FROM_LE(eight) * UINT64_C(0x0102040810204080) >> 56) << j;
        }
        for (; bits; bits &= bits - 1)
            rows[n_rows++] = (uint16_t)(first + (size_t)__builtin_ctzll(bits));
    }
    return n_rows;
}

ROUX_KERNEL(roux_kernel_select_codes,
            (size_t n, const uint32_t *restrict codes, const uint8_t *restrict table,
             uint16_t *restrict rows, size_t *n_rows),
            (n, codes, table, rows, n_rows))
{
    size_t n_chosen = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < n; i++) {
        rows[n_chosen] = (uint16_t)i;
        n_chosen += table[codes[i]];
    }
    *n_rows = n_chosen;
}

ROUX_KERNEL(roux_kernel_select_range,
            (size_t n, const uint32_t *restrict codes, uint32_t first, uint32_t n_codes,
             uint16_t *restrict rows, size_t *n_rows),
            (n, codes, first, n_codes, rows, n_rows))
{
    uint8_t flags[ROUX_CHUNK_ROWS + 64];
    EACH(flags[i] = codes[i] - first < n_codes);
    *n_rows = select_flags(n, flags, rows);
}

ROUX_KERNEL(roux_kernel_select_words,
            (size_t n, const int64_t *restrict words, const uint8_t *restrict valid,
             uint16_t *restrict rows, size_t *n_rows),
            (n, words, valid, rows, n_rows))
{
    uint8_t flags[ROUX_CHUNK_ROWS + 64];
    EACH(flags[i] = (uint8_t)words[i]);
    if (valid)
        EACH(flags[i] &= valid[i]);
    *n_rows = select_flags(n, flags, rows);
}
