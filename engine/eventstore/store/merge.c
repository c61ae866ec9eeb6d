/* Making few large blocks of many small ones, with the rows in the same order. */
#include "eventstore/store/block_format.h"
#include "eventstore/store/staging.h"

static void copy_column(RouxDraft *draft, const RouxColumnView *view, size_t n_rows,
                        const uint8_t *kept, size_t to_row)
{
    uint32_t field = roux_draft_field(draft, view->column->name, strlen(view->column->name));
    RouxDatum data[ROUX_CHUNK_ROWS];
    for (size_t chunk = 0; chunk < roux_count_chunks(n_rows); chunk++, kept += ROUX_CHUNK_ROWS) {
        size_t n = roux_chunk_rows(n_rows, chunk);
        memset(data, 0, n * sizeof *data);
        roux_view_data(view, chunk, data);
        for (size_t i = 0; i < n; to_row += kept[i++])
            if (data[i].kind != ROUX_DATUM_NULL && kept[i])
                roux_draft_put(draft, to_row, field, data[i]);
    }
}

bool roux_draft_copy(RouxDraft *draft, const RouxBlock *block, const uint8_t *kept,
                     const char *const *left_out, RouxError **err)
{
    size_t n_kept = 0;
    for (size_t row = 0; row < block->n_rows; row++)
        n_kept += kept[row];
    size_t first_row = roux_draft_extend(draft, n_kept);
    g_autoptr(RouxColumnView) view = roux_view_new();
    for (size_t i = 0; i < roux_block_inside(block)->n_stored; i++) {
        if (left_out && g_strv_contains(left_out, block->columns[i].name))
            continue;
        if (!roux_view_open(view, block, &block->columns[i], err))
            return false;
        copy_column(draft, view, block->n_rows, kept, first_row);
    }
    return true;
}

typedef struct {
    RouxEventWriter *writer;
    RouxDraft *draft;
    GPtrArray *blocks; /* so far */
} Merger;

static bool flush(Merger *merger, RouxError **err)
{
    if (roux_draft_rows(merger->draft) == 0)
        return true;
    g_autoptr(RouxStoredBlock) encoded = roux_staging_encode(merger->draft, err);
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
