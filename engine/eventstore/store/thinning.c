/* Each row carries the factor by which it has been thinned, in ROUX_THINNED_FIELD, so that merges
 * and late rows cannot lead to thinning it twice. A greater rate later thins it by the rest. */
#include "eventstore/store/thinning.h"

#include "eventstore/store/block_format.h"

static int64_t factor_so_far(RouxDatum mark)
{
    return MAX(mark.i64, 1);
}

static int64_t factor_to_come(RouxDatum mark, int64_t rate)
{
    return MAX(rate / factor_so_far(mark), 1);
}

static RouxDatum *read_marks(const RouxBlock *block, RouxError **err)
{
    const RouxBlockColumn *marks = roux_block_thinned(block);
    return roux_block_numbers(block, marks, marks != NULL, err);
}

bool roux_thinning_is_done(const RouxBlock *block, int64_t rate)
{
    const RouxBlockColumn *marks = roux_block_thinned(block);
    return marks && marks->n_values == block->n_rows && factor_to_come(marks->min, rate) < 2;
}

bool roux_thinning_exclude_done(const RouxBlock *block, int64_t rate, uint8_t *due, RouxError **err)
{
    g_autofree RouxDatum *marks = read_marks(block, err);
    for (size_t row = 0; marks && row < block->n_rows; row++)
        due[row] &= factor_so_far(marks[row]) <= rate / 2;
    return marks != NULL;
}

/* The due rows are taken in groups as large as their factor, and a draw picks one of each. So the
 * total weight hardly changes, and no period in the data can line up with the choice. */
typedef struct {
    uint64_t seed;
    int64_t factor, n_seen, pick;
} Lottery;

static bool wins(Lottery *lottery, size_t row, int64_t factor)
{
    if (factor != lottery->factor || lottery->n_seen == factor) {
        uint64_t where = row, draw = roux_checksum(&where, sizeof where, lottery->seed);
        *lottery = (Lottery){lottery->seed, factor, 0, (int64_t)(draw % (uint64_t)factor)};
    }
    return lottery->n_seen++ == lottery->pick;
}

static void put_kept(RouxDraft *draft, const char *name, const RouxDatum *data, const uint8_t *kept,
                     size_t n_rows)
{
    uint32_t field = roux_draft_field(draft, name, strlen(name));
    for (size_t row = 0, to_row = 0; row < n_rows; to_row += kept[row++])
        if (kept[row] && data[row].kind != ROUX_DATUM_NULL)
            roux_draft_put(draft, to_row, field, data[row]);
}

bool roux_thinning_copy(RouxDraft *draft, const RouxBlock *block, const uint8_t *due, int64_t rate,
                        uint64_t seed, RouxError **err)
{
    g_autofree RouxDatum *weights = roux_block_field_numbers(block, ROUX_RATE_FIELD, err);
    g_autofree RouxDatum *marks = weights ? read_marks(block, err) : NULL;
    if (!marks)
        return false;

    g_autofree uint8_t *kept = g_malloc(block->n_rows);
    Lottery lottery = {.seed = roux_block_inside(block)->checksum + seed};
    for (size_t row = 0; row < block->n_rows; row++) {
        int64_t factor = factor_to_come(marks[row], rate);
        kept[row] = !due[row] || wins(&lottery, row, factor);
        if (due[row] && kept[row]) {
            weights[row] = roux_weight_multiply(weights[row], factor);
            marks[row] = roux_datum_i64(ROUX_DATUM_INTEGER, factor_so_far(marks[row]) * factor);
        }
    }
    static const char *const rewritten[] = {ROUX_RATE_FIELD, ROUX_THINNED_FIELD, NULL};
    if (!roux_draft_copy(draft, block, kept, rewritten, err))
        return false;
    put_kept(draft, ROUX_RATE_FIELD, weights, kept, block->n_rows);
    put_kept(draft, ROUX_THINNED_FIELD, marks, kept, block->n_rows);
    return true;
}
