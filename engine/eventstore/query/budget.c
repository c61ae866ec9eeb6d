#include "eventstore/query/budget.h"

#include <string.h>

#include "eventstore/query/query.h"

enum { FIRST_LANE_BYTES = 256, TEXT_CHUNK_BYTES = 32 << 10 };

static bool fail_for_memory(RouxError **err)
{
    return roux_error_hint(err, "Narrow the filter, group by less, use approx_count_distinct, or "
                                "put a LIMIT on an ORDER BY.");
}

bool roux_budget_take(RouxBudget *budget, size_t n_bytes, RouxError **err)
{
    if (atomic_fetch_add(&budget->n_bytes, n_bytes) + n_bytes <= (size_t)ROUX_QUERY_MAX_MB << 20)
        return true;
    roux_error_set(err, ROUX_ERROR_LIMIT, "the query is past the limit of %d MB of memory",
                   ROUX_QUERY_MAX_MB);
    return fail_for_memory(err);
}

void roux_budget_return(RouxBudget *budget, size_t n_bytes)
{
    atomic_fetch_sub(&budget->n_bytes, n_bytes);
}

void *roux_lane_grow(RouxLane *lane, size_t n_bytes, RouxBudget *budget, RouxError **err)
{
    n_bytes = MAX(MAX(n_bytes, lane->n_bytes + lane->n_bytes / 2), FIRST_LANE_BYTES);
    if (!roux_budget_take(budget, n_bytes - lane->n_bytes, err))
        return NULL;
    char *items = g_try_realloc(lane->items, n_bytes);
    if (!items) {
        roux_error_set(err, ROUX_ERROR_LIMIT, "there is no more memory for the query");
        fail_for_memory(err);
        return NULL;
    }
    memset(items + lane->n_bytes, 0, n_bytes - lane->n_bytes);
    *lane = (RouxLane){items, n_bytes};
    return items;
}

void roux_lane_clear(RouxLane *lane, RouxBudget *budget)
{
    roux_budget_return(budget, lane->n_bytes);
    g_free(lane->items);
    *lane = (RouxLane){0};
}

bool roux_texts_keep(RouxTexts *texts, RouxDatum *datum, RouxBudget *budget, RouxError **err)
{
    if (!roux_datum_has_bytes(*datum))
        return true;
    texts->n_bytes += datum->length + 1;
    if (texts->n_bytes > texts->n_paid) {
        size_t due = texts->n_bytes - texts->n_paid + TEXT_CHUNK_BYTES;
        texts->n_paid += due;
        if (!roux_budget_take(budget, due, err))
            return false;
    }
    if (!texts->chunks)
        texts->chunks = g_string_chunk_new(TEXT_CHUNK_BYTES);
    *datum = roux_datum_keep(*datum, texts->chunks);
    return true;
}

void roux_texts_clear(RouxTexts *texts, RouxBudget *budget)
{
    roux_budget_return(budget, texts->n_paid);
    g_clear_pointer(&texts->chunks, g_string_chunk_free);
    *texts = (RouxTexts){0};
}
