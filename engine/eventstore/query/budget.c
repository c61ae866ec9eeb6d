#include "eventstore/query/budget.h"

#include <string.h>
#include <sys/mman.h>

#include "eventstore/query/query.h"

enum { FIRST_LANE_BYTES = 256, TEXT_CHUNK_BYTES = 32 << 10, HUGE_PAGE_BYTES = 2 << 20 };

static bool fail_for_memory(RouxError **err)
{
    return roux_error_hint(err, "Narrow the filter, group by less, use approx_count_distinct, or "
                                "put a LIMIT on an ORDER BY.");
}

static bool draw(RouxBudget *budget, size_t n_bytes, RouxError **err)
{
    if (atomic_fetch_add(&budget->n_bytes, n_bytes) + n_bytes <= (size_t)ROUX_QUERY_MAX_MB << 20)
        return true;
    roux_error_set(err, ROUX_ERROR_LIMIT, "the query is past the limit of %d MB of memory",
                   ROUX_QUERY_MAX_MB);
    return fail_for_memory(err);
}

static void give_back(RouxBudget *budget, size_t n_bytes)
{
    atomic_fetch_sub(&budget->n_bytes, n_bytes);
}

/* A large lane is mapped, so that it grows with no copy, and in huge pages, as it is read at
 * random. */
static void *map_larger(const RouxLane *lane, size_t n_bytes)
{
    bool was_mapped = lane->n_bytes >= HUGE_PAGE_BYTES;
    void *items = was_mapped ? mremap(lane->items, lane->n_bytes, n_bytes, MREMAP_MAYMOVE)
                             : mmap(NULL, n_bytes, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (items == MAP_FAILED)
        return NULL;
    madvise(items, n_bytes, MADV_HUGEPAGE);
    if (!was_mapped && lane->items) {
        memcpy(items, lane->items, lane->n_bytes);
        g_free(lane->items);
    }
    return items;
}

static void *allocate_larger(const RouxLane *lane, size_t n_bytes)
{
    char *items = g_try_realloc(lane->items, n_bytes);
    if (items)
        memset(items + lane->n_bytes, 0, n_bytes - lane->n_bytes);
    return items;
}

void *roux_lane_grow(RouxLane *lane, size_t n_bytes, RouxBudget *budget, RouxError **err)
{
    n_bytes = MAX(MAX(n_bytes, lane->n_bytes + lane->n_bytes / 2), FIRST_LANE_BYTES);
    bool is_large = n_bytes >= HUGE_PAGE_BYTES / 4;
    n_bytes += is_large ? -n_bytes % HUGE_PAGE_BYTES : 0;
    if (!draw(budget, n_bytes - lane->n_bytes, err))
        return NULL;
    void *items = is_large ? map_larger(lane, n_bytes) : allocate_larger(lane, n_bytes);
    if (!items) {
        roux_error_set(err, ROUX_ERROR_LIMIT, "there is no more memory for the query");
        fail_for_memory(err);
        return NULL;
    }
    *lane = (RouxLane){items, n_bytes};
    return items;
}

void roux_lane_clear(RouxLane *lane, RouxBudget *budget)
{
    give_back(budget, lane->n_bytes);
    if (lane->n_bytes >= HUGE_PAGE_BYTES)
        munmap(lane->items, lane->n_bytes);
    else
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
        if (!draw(budget, due, err))
            return false;
    }
    if (!texts->chunks)
        texts->chunks = g_string_chunk_new(TEXT_CHUNK_BYTES);
    *datum = roux_datum_keep(*datum, texts->chunks);
    return true;
}

void roux_texts_clear(RouxTexts *texts, RouxBudget *budget)
{
    give_back(budget, texts->n_paid);
    g_clear_pointer(&texts->chunks, g_string_chunk_free);
    *texts = (RouxTexts){0};
}
