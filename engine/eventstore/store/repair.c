/* Giving up the damaged parts of a table. */
#include "base/text.h"
#include "eventstore/store/folder.h"
#include "eventstore/store/staging.h"

/* Keeps a copy of what is left of a block, and says so. */
static bool set_aside(RouxEventWriter *writer, RouxStoredBlock *stored, GStrvBuilder *report,
                      RouxError **err)
{
    g_autoptr(RouxStoredBlock) sealed =
        stored->file ? roux_stored_ref(stored) : roux_staging_seal(writer, stored, err);
    g_autofree char *path = sealed ? roux_stored_name(sealed, writer->folder) : NULL;
    if (!path || !roux_folder_set_aside(writer->folder, path, false, err))
        return false;
    g_autofree char *name = roux_stored_name(stored, writer->folder);
    g_autofree char *count = roux_count_of(stored->info.n_rows, "event", "events");
    g_autofree char *line = g_strdup_printf("block %s is damaged, which lost %s", name, count);
    g_strv_builder_add(report, line);
    return true;
}

static bool drop_damaged_blocks(RouxEventWriter *writer, GStrvBuilder *report, RouxError **err)
{
    const GPtrArray *blocks = writer->contents->blocks;
    g_autoptr(GPtrArray) intact = g_ptr_array_new_with_free_func(roux_stored_unref);
    for (size_t i = 0; i < blocks->len; i++) {
        const RouxBlock *block;
        if (!roux_monitor_check(writer->monitor, err) ||
            !roux_stored_open_intact(blocks->pdata[i], writer->folder, &block, err))
            return false;
        if (block)
            g_ptr_array_add(intact, roux_stored_ref(blocks->pdata[i]));
        else if (!set_aside(writer, blocks->pdata[i], report, err))
            return false;
    }
    if (intact->len < blocks->len)
        roux_staging_replace(writer, g_steal_pointer(&intact));
    return true;
}

char **roux_event_table_repair(const char *dir, const char *name, const json_t *state,
                               RouxMonitor *monitor, RouxError **err)
{
    g_autoptr(RouxError) error = NULL;
    roux_event_table_unref(roux_event_table_open(dir, name, &error));
    if (error && error->code != ROUX_ERROR_DATA) {
        roux_error_take(err, g_steal_pointer(&error));
        return NULL;
    }
    g_autoptr(RouxEventWriter) writer = roux_staging_open(dir, name, monitor, err);
    if (!writer)
        return NULL;
    /* With no state, a move that was committed would seem abandoned, and its rows be deleted. */
    g_autofree char *last_move = g_build_filename(writer->folder, ROUX_MOVE_FILE, NULL);
    if (!writer->log.has_snapshot)
        remove(last_move);
    RouxContents *contents = writer->contents;
    int64_t n_before = contents->n_rows;
    g_autoptr(GStrvBuilder) report = g_strv_builder_new();
    for (size_t i = 0; i < contents->damage->len; i++)
        g_strv_builder_add(report, contents->damage->pdata[i]);
    if (!drop_damaged_blocks(writer, report, err))
        return NULL;
    bool is_changed = contents->n_rows < n_before || contents->damage->len;
    if (is_changed) {
        g_ptr_array_set_size(contents->damage, 0);
        contents->n_lost_rows = 0;
        roux_contents_advance(contents, (uint64_t)contents->n_rows);
        writer->needs_snapshot = true;
    }
    return roux_event_writer_commit(writer, is_changed ? state : NULL, err)
               ? g_strv_builder_end(report)
               : NULL;
}
