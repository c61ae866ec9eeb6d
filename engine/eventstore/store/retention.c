/* A damaged block is left as it is, until all of its rows are due to go. */
#include "eventstore/store/retention.h"

#include <math.h>

#include "eventstore/store/staging.h"
#include "eventstore/store/thinning.h"

enum {
    STATE_ALLOWANCE = 1024, /* under `max_bytes`, for what the commit adds to the state */
    MAX_LOOSE_BYTES = 16 * 1024 * 1024, /* of shrunken blocks that wait in memory to be merged */
};

/* One pass over the blocks, which rewrites some of them. */
typedef struct {
    RouxEventWriter *writer;
    const RouxRetention *retention;
    RouxEventTable *table; /* as it was before the pass */
    RouxDraft *draft;
    int64_t cutoff; /* the pass is for the rows before this time */
    size_t n_ties;  /* and for this many at it */
    size_t n_loose_bytes;
    size_t *n_thinned_blocks;
} Pass;

/* Fills the draft with what remains of a block and sets `is_changed`, or does neither. */
typedef bool (*Rewrite)(Pass *pass, size_t index, bool *is_changed, RouxError **err);

static RouxStoredBlock *stored_at(const RouxEventWriter *writer, size_t index)
{
    return writer->contents->blocks->pdata[index];
}

/* The times of a block's rows. Damage is no error, but gives NULL. */
static bool read_times(RouxEventWriter *writer, size_t index, const RouxBlock **block,
                       RouxDatum **times, RouxError **err)
{
    *times = NULL;
    if (!roux_stored_open_intact(stored_at(writer, index), writer->folder, block, err))
        return false;
    if (!*block)
        return true;
    *times = roux_block_field_numbers(*block, ROUX_TIME_FIELD, err);
    return *times != NULL;
}

/* Without `kept`, all of the block's rows go. */
static bool hand_over(const Pass *pass, size_t index, const uint8_t *kept, RouxError **err)
{
    const RouxRetention *retention = pass->retention;
    if (!retention->take)
        return true;
    size_t n_rows = pass->table->blocks[index].n_rows;
    g_autofree uint8_t *leaving = g_malloc(n_rows);
    for (size_t row = 0; row < n_rows; row++)
        leaving[row] = !kept || !kept[row];
    return retention->take(retention->taker, pass->table, index, leaving, err);
}

static bool drop_old_rows(Pass *pass, size_t index, bool *is_changed, RouxError **err)
{
    const RouxBlockInfo *info = &pass->table->blocks[index];
    bool has_ties = pass->n_ties > 0 && info->min_time <= pass->cutoff;
    *is_changed = info->max_time < pass->cutoff;
    if (has_ties && info->min_time == info->max_time && !*is_changed &&
        info->n_rows <= pass->n_ties) {
        pass->n_ties -= info->n_rows;
        *is_changed = true;
    }
    if (*is_changed)
        return hand_over(pass, index, NULL, err);
    if (info->min_time >= pass->cutoff && !has_ties)
        return true;
    const RouxBlock *block;
    g_autofree RouxDatum *times = NULL;
    if (!read_times(pass->writer, index, &block, &times, err))
        return false;
    g_autofree uint8_t *kept = g_malloc(info->n_rows);
    for (size_t row = 0; times && row < info->n_rows; row++) {
        bool is_tie = times[row].i64 == pass->cutoff && pass->n_ties > 0;
        pass->n_ties -= is_tie;
        kept[row] = times[row].i64 >= pass->cutoff && !is_tie;
        *is_changed |= !kept[row];
    }
    return !*is_changed || (hand_over(pass, index, kept, err) &&
                            roux_draft_copy(pass->draft, block, kept, NULL, err));
}

static bool exclude_spared(Pass *pass, size_t index, uint8_t *due, RouxError **err)
{
    size_t n_rows = pass->table->blocks[index].n_rows;
    if (!pass->retention->spare || !memchr(due, 1, n_rows))
        return true;
    g_autofree uint8_t *spared = g_malloc0(ROUX_BLOCK_ROWS);
    if (!pass->retention->spare(pass->retention->data, pass->table, index, spared, err))
        return false;
    for (size_t row = 0; row < n_rows; row++)
        due[row] &= !spared[row];
    return true;
}

static bool has_thinned_enough(const Pass *pass)
{
    size_t most = pass->retention->max_thinned_blocks;
    return most && *pass->n_thinned_blocks == most;
}

static bool thin_old_rows(Pass *pass, size_t index, bool *is_changed, RouxError **err)
{
    int64_t rate = pass->retention->thin_rate;
    if (pass->table->blocks[index].min_time >= pass->cutoff || has_thinned_enough(pass))
        return true;
    const RouxBlock *block = roux_event_table_block(pass->table, index, NULL);
    if (block && roux_thinning_is_done(block, rate))
        return true;
    g_autofree RouxDatum *times = NULL;
    if (!read_times(pass->writer, index, &block, &times, err))
        return false;
    if (!times)
        return true;
    g_autofree uint8_t *due = g_malloc(block->n_rows);
    for (size_t row = 0; row < block->n_rows; row++)
        due[row] = times[row].i64 < pass->cutoff;
    if (!roux_thinning_exclude_done(block, rate, due, err) ||
        !exclude_spared(pass, index, due, err))
        return false;
    *is_changed = memchr(due, 1, block->n_rows) != NULL;
    *pass->n_thinned_blocks += *is_changed;
    return !*is_changed || roux_thinning_copy(pass->draft, block, due, rate, index, err);
}

static bool encode_remainder(Pass *pass, GPtrArray *blocks, RouxError **err)
{
    if (roux_draft_rows(pass->draft) == 0)
        return true;
    bool needs_file = pass->n_loose_bytes > MAX_LOOSE_BYTES;
    g_autoptr(RouxStoredBlock) encoded = roux_stored_from_draft(pass->draft, err);
    RouxStoredBlock *placed = !encoded     ? NULL
                              : needs_file ? roux_staging_seal(pass->writer, encoded, err)
                                           : roux_staging_place(pass->writer, encoded, err);
    if (!placed)
        return false;
    pass->n_loose_bytes += placed->file ? 0 : placed->info.n_bytes;
    /* Thinning may bring the first sample_rate, or the first that is a double. */
    roux_contents_add_fields_of(pass->writer->contents, encoded->opened);
    g_ptr_array_add(blocks, placed);
    return true;
}

/* Adds the rows that it removes to `*n_removed`. */
static bool run_pass(Pass pass, Rewrite rewrite, int64_t *n_removed, RouxError **err)
{
    RouxEventWriter *writer = pass.writer;
    g_autoptr(RouxEventTable) table = pass.table = roux_event_writer_table(writer, err);
    g_autoptr(RouxDraft) draft = pass.draft = roux_draft_new();
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(roux_stored_unref);
    bool has_changes = false;
    for (size_t i = 0; table && i < table->n_blocks; i++) {
        bool is_changed = false;
        if (!roux_monitor_check(writer->monitor, err) || !rewrite(&pass, i, &is_changed, err) ||
            !encode_remainder(&pass, blocks, err))
            return false;
        if (!is_changed)
            g_ptr_array_add(blocks, roux_stored_ref(stored_at(writer, i)));
        has_changes |= is_changed;
    }
    if (!has_changes)
        return table != NULL;
    int64_t n_before = writer->contents->n_rows;
    roux_staging_replace(writer, g_steal_pointer(&blocks));
    *n_removed += n_before - writer->contents->n_rows;
    roux_contents_advance(writer->contents, (uint64_t)writer->contents->n_rows);
    return true;
}

static size_t add_up_sizes(const GPtrArray *blocks, bool with_files)
{
    size_t size = 0;
    for (size_t i = 0; i < blocks->len; i++) {
        const RouxStoredBlock *block = blocks->pdata[i];
        size += with_files || !block->file ? block->info.n_bytes : 0;
    }
    return size;
}

/* What the table's files would take after a commit, whether it replaces the log or adds to it. */
static int64_t measure(const RouxEventWriter *writer)
{
    const GPtrArray *blocks = writer->contents->blocks, *added = writer->added->blocks;
    size_t log_size = roux_log_new_size(writer->contents) + writer->loose.n_bytes;
    size_t appended_size = writer->log.size;
    if (added->len)
        appended_size += roux_log_record_size(writer->added) + add_up_sizes(added, false);
    if (!writer->needs_snapshot)
        log_size = MAX(log_size, appended_size);
    return (int64_t)(add_up_sizes(blocks, true) - writer->loose.n_bytes + log_size +
                     2 * STATE_ALLOWANCE);
}

/* The bytes and the number of the rows up to a time. A row counts as an equal share of its block.
 */
typedef struct {
    double n_bytes;
    size_t n_rows;
} Share;

static bool weigh_up_to(RouxEventWriter *writer, int64_t time, Share *share, RouxError **err)
{
    *share = (Share){0};
    for (size_t i = 0; i < writer->contents->blocks->len; i++) {
        const RouxBlockInfo *info = &stored_at(writer, i)->info;
        size_t n_rows = info->max_time <= time ? info->n_rows : 0;
        const RouxBlock *block;
        g_autofree RouxDatum *times = NULL;
        if (!n_rows && info->min_time <= time && !read_times(writer, i, &block, &times, err))
            return false;
        for (size_t row = 0; times && row < info->n_rows; row++)
            n_rows += times[row].i64 <= time;
        share->n_rows += n_rows;
        share->n_bytes += (double)info->n_bytes * (double)n_rows / info->n_rows;
    }
    return roux_monitor_check(writer->monitor, err);
}

/* Aims a pass at the oldest rows that take `n_bytes`. It halves the range of times until that holds
 * one time, or so few bytes that they do not matter. */
static bool find_cutoff(Pass *pass, double n_bytes, RouxError **err)
{
    int64_t low = INT64_MAX, high = INT64_MIN;
    Share before = {0}, through = {0}; /* the rows before `low`, and up to `high` */
    for (size_t i = 0; i < pass->writer->contents->blocks->len; i++) {
        const RouxBlockInfo *info = &stored_at(pass->writer, i)->info;
        low = MIN(low, info->min_time);
        high = MAX(high, info->max_time);
        through = (Share){through.n_bytes + (double)info->n_bytes, through.n_rows + info->n_rows};
    }
    double tolerance = (double)pass->retention->max_bytes / 1000;
    while (low < high && through.n_bytes - before.n_bytes > tolerance) {
        int64_t middle = low + (int64_t)(((uint64_t)high - (uint64_t)low) / 2);
        Share share;
        if (!weigh_up_to(pass->writer, middle, &share, err))
            return false;
        if (share.n_bytes >= n_bytes) {
            high = middle;
            through = share;
        } else {
            low = middle + 1;
            before = share;
        }
    }
    double part = low < high ? 1 : (n_bytes - before.n_bytes) / (through.n_bytes - before.n_bytes);
    pass->cutoff = high;
    pass->n_ties = (size_t)(MIN(part, 1) * (double)(through.n_rows - before.n_rows)) + 1;
    return true;
}

static bool evict(Pass pass, int64_t *n_evicted, RouxError **err)
{
    RouxEventWriter *writer = pass.writer;
    int64_t max_bytes = pass.retention->max_bytes;
    if (measure(writer) <= max_bytes && !roux_staging_replaces_log(writer))
        return true;
    /* Rows free less than their share when dictionaries stay, so later rounds ask for more. */
    for (int round = 0; roux_staging_merge(writer, err); round++) {
        int64_t excess = measure(writer) - max_bytes;
        if (excess <= 0 || writer->contents->blocks->len == 0)
            return true;
        if (!find_cutoff(&pass, ldexp((double)excess, MAX(round - 2, 0)), err) ||
            !run_pass(pass, drop_old_rows, n_evicted, err))
            return false;
    }
    return false;
}

static int64_t time_before(int64_t now_us, int64_t age_us)
{
    int64_t time;
    return __builtin_sub_overflow(now_us, age_us, &time) ? INT64_MIN : time;
}

bool roux_retention_apply(RouxEventWriter *writer, const RouxRetention *retention,
                          RouxRetained *outcome, RouxError **err)
{
    *outcome = (RouxRetained){.is_archived = retention->take != NULL};
    uint64_t version = writer->contents->version;
    Pass pass = {.writer = writer, .retention = retention, .n_thinned_blocks = &(size_t){0}};
    pass.cutoff = time_before(retention->now_us, retention->retain_us);
    if (retention->retain_us > 0 && !run_pass(pass, drop_old_rows, &outcome->n_expired, err))
        return false;
    pass.cutoff = time_before(retention->now_us, retention->thin_after_us);
    if (retention->thin_after_us > 0 && retention->thin_rate > 1 &&
        !run_pass(pass, thin_old_rows, &outcome->n_thinned, err))
        return false;
    outcome->is_unfinished = has_thinned_enough(&pass);
    if (retention->max_bytes > 0 && !outcome->is_unfinished &&
        !evict(pass, &outcome->n_evicted, err))
        return false;
    outcome->is_changed = writer->contents->version != version;
    return true;
}
