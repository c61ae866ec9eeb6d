/* Loops over one chunk. A `valid` array holds 0 or 1 for each row, and a truth is a word of 0 or 1.
 */
#ifndef ROUX_EVENTSTORE_QUERY_KERNELS_H
#define ROUX_EVENTSTORE_QUERY_KERNELS_H

#include "eventstore/query/expr.h"

/* From codes. */
void roux_kernel_scale(size_t n, const uint32_t *codes, int64_t base, int64_t step, int64_t *out);
void roux_kernel_is_below(size_t n, const uint32_t *codes, uint32_t bound, uint8_t *out);
void roux_kernel_look_up(size_t n, const uint32_t *codes, const int64_t *table, int64_t *out);
void roux_kernel_look_up_flags(size_t n, const uint32_t *codes, const uint8_t *table, uint8_t *out);
/* Also says whether any of them is UINT32_MAX. */
void roux_kernel_look_up_labels(size_t n, const uint32_t *codes, const uint32_t *table,
                                uint32_t *out, bool *has_unset);
/* first * n_second + second. */
void roux_kernel_pair(size_t n, const uint32_t *first, const uint32_t *second, uint32_t n_second,
                      uint32_t *out);

/* To codes: (word - base) / step, where no word is below `base` or above base + span. */
void roux_kernel_quotients(size_t n, const int64_t *words, int64_t base, uint64_t span,
                           uint64_t step, int64_t *out);
/* word - base, or `gap` where `valid`, which may be NULL, says so. */
void roux_kernel_narrow(size_t n, const int64_t *words, const uint8_t *valid, int64_t base,
                        uint32_t gap, uint32_t *out);

/* Integers: +, - and *, which wrap, or a comparison. */
void roux_kernel_integers(RouxOp op, size_t n, const int64_t *a, const int64_t *b, int64_t *out);
/* Sets the truths of the words that are `item`, and leaves the rest. */
void roux_kernel_mark_equal(size_t n, const int64_t *words, int64_t item, int64_t *truths);
/* A result that does not exist clears `valid`. */
void roux_kernel_math(RouxMath math, size_t n, const double *reals, double *out, uint8_t *valid);
/* Doubles: +, -, *, / and buckets. A NaN, and a division by zero, clear `valid`. */
void roux_kernel_doubles(RouxOp op, size_t n, const double *a, const double *b, double *out,
                         uint8_t *valid);
void roux_kernel_compare_doubles(RouxOp op, size_t n, const double *a, const double *b,
                                 int64_t *out);
/* word / divisor. `is_small`: all are within 2^51 of zero. */
void roux_kernel_to_doubles(size_t n, const int64_t *words, bool is_small, double divisor,
                            double *out);

void roux_kernel_both(size_t n, const uint8_t *a, const uint8_t *b, uint8_t *out);
/* Folds one more argument into an AND, for which `decisive` is 0, or into an OR. */
void roux_kernel_connect(size_t n, int64_t decisive, const int64_t *truths, const uint8_t *known,
                         int64_t *out, uint8_t *valid);
/* Overwrites the rows where `known` is set and `truths`, which may be NULL, is too. */
void roux_kernel_blend(size_t n, const int64_t *truths, const uint8_t *known, const int64_t *words,
                       const uint8_t *words_valid, int64_t *out, uint8_t *valid);

/* Into each row's group. Few groups are summed in several copies, so that no addition waits for the
 * last. The first counts every row or, given `valid`, those for which it is 0. */
enum { ROUX_FEW_GROUPS = 256 };
void roux_kernel_count(size_t n, const uint32_t *groups, size_t n_groups, const uint8_t *valid,
                       int64_t *sums);
/* For few groups, and sums that cannot overflow. `valid` may be NULL. */
void roux_kernel_sum(size_t n, const uint32_t *groups, size_t n_groups, const int64_t *words,
                     const uint8_t *valid, int64_t *sums);

/* Puts the bits of doubles in their order as signed words, and back. */
static inline int64_t roux_order_bits(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

/* Each word, or the ordered bits of each double, exclusive-or `flip`; 0 where it is not valid. */
void roux_kernel_rank(size_t n, const void *numbers, bool are_doubles, uint64_t flip,
                      const uint8_t *valid, uint64_t *ranks);
void roux_kernel_greatest(size_t n, const uint32_t *groups, size_t n_groups, const uint64_t *ranks,
                          uint64_t *best);

/* Words as pairs of signed halves, the upper first. */
typedef struct {
    int32_t low[2], high[2];
} RouxRectangle;

void roux_kernel_join(size_t n, const uint32_t *upper, const uint32_t *lower, uint64_t *words);
/* Widens it to hold them. */
void roux_kernel_enclose(size_t n, const uint64_t *words, RouxRectangle *box);
/* Where each is in it, row by row. */
void roux_kernel_place(size_t n, const uint64_t *words, const RouxRectangle *box, uint32_t *places);
/* Numbers each double by its sign, exponent and first seven bits, so a bucket is under 1% wide. The
 * numbers are not in order, but those of zero and of everyday values of either sign lie together.
 */
void roux_kernel_bucket(size_t n, const double *reals, uint32_t *buckets);

/* These list the rows that hold, and count them. */
void roux_kernel_select_codes(size_t n, const uint32_t *codes, const uint8_t *table, uint16_t *rows,
                              size_t *n_rows);
void roux_kernel_select_range(size_t n, const uint32_t *codes, uint32_t first, uint32_t n_codes,
                              uint16_t *rows, size_t *n_rows);
void roux_kernel_select_words(size_t n, const int64_t *words, const uint8_t *valid, uint16_t *rows,
                              size_t *n_rows);

#endif
