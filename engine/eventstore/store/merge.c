/* Making few large blocks of many small ones, with the rows in the same order. */
#include "eventstore/store/staging.h"

typedef struct {
    RouxEventWriter *writer;
    RouxDraft *draft;
    GPtrArray *blocks; /* so far */
} Merger;

static bool flush(Merger *merger, RouxError **err)
{
    if (roux_draft_rows(merger->draft) == 0)
        return true;
    g_autoptr(RouxStoredBlock) encoded = roux_stored_from_draft(merger->draft, err);
    RouxStoredBlock *placed = encoded ? roux_staging_place(merger->writer, encoded, err) : NULL;
    if (placed)
        g_ptr_array_add(merger->blocks, placed);
    return placed != NULL;
}

static bool absorb(Merger *merger, const RouxBlock *block, RouxError **err)
{
    g_autofree uint8_t *kept = g_malloc(block->n_rows);
    for (size_t first = 0, n; first < block->n_rows; first += n) {
        n = MIN(block->n_rows - first, ROUX_BLOCK_ROWS - roux_draft_rows(merger->draft));
        memset(kept, 0, block->n_rows);
        memset(kept + first, 1, n);
        if (!roux_draft_copy(merger->draft, block, kept, NULL, err) ||
            (roux_draft_is_full(merger->draft) && !flush(merger, err)))
            return false;
    }
    return true;
}

/* A damaged block stays as it is, and goes on being reported. */
static bool merge_runs(Merger *merger, const GPtrArray *blocks, RouxError **err)
{
    for (size_t i = 0; i < blocks->len; i++) {
        RouxStoredBlock *stored = blocks->pdata[i];
        bool has_company = roux_draft_rows(merger->draft) > 0 ||
                           (i + 1 < blocks->len && roux_staging_is_small(blocks->pdata[i + 1]));
        const RouxBlock *block = NULL;
        if (has_company && roux_staging_is_small(stored) &&
            !roux_stored_open_intact(stored, merger->writer->folder, &block, err))
            return false;
        if (!(block ? absorb(merger, block, err) : flush(merger, err)))
            return false;
        if (!block)
            g_ptr_array_add(merger->blocks, roux_stored_ref(stored));
    }
    return flush(merger, err);
}

/* More rows are likely to join the last block, so it stays in the log, unless it is cut short. */
static bool seal_settled(RouxEventWriter *writer, GPtrArray *blocks, RouxError **err)
{
    for (size_t i = 0; i < blocks->len; i++) {
        RouxStoredBlock *loose = blocks->pdata[i];
        if (loose->file ||
            (i + 1 == blocks->len && g_bytes_get_size(loose->bytes) == loose->info.n_bytes))
            continue;
        RouxStoredBlock *sealed = roux_staging_seal(writer, loose, err);
        if (!sealed)
            return false;
        blocks->pdata[i] = sealed;
        roux_stored_unref(loose);
    }
    return true;
}

bool roux_staging_merge(RouxEventWriter *writer, RouxError **err)
{
    g_autoptr(RouxDraft) draft = roux_draft_new();
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(roux_stored_unref);
    Merger merger = {writer, draft, blocks};
    if (!merge_runs(&merger, writer->contents->blocks, err) || !seal_settled(writer, blocks, err))
        return false;
    roux_staging_replace(writer, g_steal_pointer(&blocks));
    return true;
}
