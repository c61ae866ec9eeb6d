/* Staging blocks: which get a file, when they are merged, and how many fields there may be. */
#include "eventstore/store/staging.h"

#include <unistd.h>

#include "base/text.h"
#include "eventstore/store/disk.h"
#include "eventstore/store/folder.h"

enum {
    SMALL_ROWS = ROUX_BLOCK_ROWS / 2,
    SMALL_BYTES = 1024 * 1024,
    MAX_LOOSE_BLOCKS = 128,
    MAX_LOOSE_BYTES = 4 * SMALL_BYTES,
};

bool roux_staging_is_small(const RouxStoredBlock *block)
{
    return block->info.n_rows < SMALL_ROWS && block->info.n_bytes < SMALL_BYTES;
}

RouxStoredBlock *roux_staging_seal(RouxEventWriter *writer, RouxStoredBlock *block, RouxError **err)
{
    uint64_t file = writer->next_file++;
    g_autofree char *path = roux_folder_block_path(writer->folder, file);
    if (roux_file_write(path, g_bytes_get_data(block->bytes, NULL), g_bytes_get_size(block->bytes),
                        err))
        return roux_stored_new((RouxStoredBlock){block->info, block->checksum, .file = file});
    unlink(path);
    return NULL;
}

RouxStoredBlock *roux_staging_place(RouxEventWriter *writer, RouxStoredBlock *block,
                                    RouxError **err)
{
    return roux_staging_is_small(block) ? roux_stored_ref(block)
                                        : roux_staging_seal(writer, block, err);
}

static void count_if_loose(RouxEventWriter *writer, const RouxStoredBlock *block)
{
    if (block->file)
        return;
    writer->loose.n_blocks++;
    writer->loose.n_rows += block->info.n_rows;
    writer->loose.n_bytes += block->info.n_bytes;
}

void roux_staging_recount(RouxEventWriter *writer)
{
    memset(&writer->loose, 0, sizeof writer->loose);
    for (size_t i = 0; i < writer->contents->blocks->len; i++)
        count_if_loose(writer, writer->contents->blocks->pdata[i]);
}

bool roux_staging_is_crowded(const RouxEventWriter *writer)
{
    return writer->loose.n_blocks >= MAX_LOOSE_BLOCKS || writer->loose.n_rows >= ROUX_BLOCK_ROWS ||
           writer->loose.n_bytes >= MAX_LOOSE_BYTES;
}

void roux_staging_replace(RouxEventWriter *writer, GPtrArray *blocks)
{
    roux_contents_replace_blocks(writer->contents, blocks);
    roux_contents_replace_blocks(writer->added, g_ptr_array_new_with_free_func(roux_stored_unref));
    roux_staging_recount(writer);
    writer->needs_snapshot = true;
}

/* The first of a block's fields for which there is no room; NULL if all fit. */
static const char *find_excess_field(const RouxContents *contents, const RouxBlock *block)
{
    size_t n_fields = contents->fields->len;
    for (size_t i = 0; i < block->n_columns; i++) {
        const char *name = block->columns[i].name;
        bool is_new = (i == 0 || !g_str_equal(name, block->columns[i - 1].name)) &&
                      !g_hash_table_contains(contents->places, name);
        if (is_new && ++n_fields > ROUX_MAX_EVENT_FIELDS)
            return name;
    }
    return NULL;
}

/* A field outlasts its rows, so that queries go on working, until its room is needed. */
static void forget_unused_fields(RouxEventWriter *writer)
{
    RouxContents *contents = writer->contents;
    if (json_is_object(json_object_get(contents->state, ROUX_ARCHIVE_STATE)))
        return; /* archived rows still have them */
    g_autoptr(RouxContents) used = roux_contents_new();
    for (size_t i = 0; i < contents->blocks->len; i++) {
        const RouxBlock *block = roux_stored_open(contents->blocks->pdata[i], writer->folder, NULL);
        if (!block)
            return;
        roux_contents_add_fields_of(used, block);
    }
    roux_contents_clear_fields(contents);
    for (size_t i = 0; i < used->fields->len; i++) {
        const RouxEventField *field = &g_array_index(used->fields, RouxEventField, i);
        roux_contents_add_field(contents, field->name, field->kinds);
    }
    writer->needs_snapshot = true;
}

static bool check_fields(RouxEventWriter *writer, const RouxBlock *block, RouxError **err)
{
    if (!find_excess_field(writer->contents, block))
        return true;
    forget_unused_fields(writer);
    const char *excess = find_excess_field(writer->contents, block);
    if (!excess)
        return true;
    g_autofree char *shown = roux_excerpt(excess, strlen(excess));
    roux_error_set(err, ROUX_ERROR_LIMIT,
                   "the field \"%s\" would take event table \"%s\" past its limit of %d fields",
                   shown, writer->name, ROUX_MAX_EVENT_FIELDS);
    return roux_error_hint(err, "Keep what varies, such as an id, in a value and not in a name.");
}

bool roux_event_writer_add(RouxEventWriter *writer, GBytes *block, RouxError **err)
{
    g_autoptr(RouxStoredBlock) stored = roux_stored_from_bytes(block, err);
    if (!stored || !check_fields(writer, stored->opened, err) ||
        (roux_staging_is_crowded(writer) && !roux_staging_merge(writer, err)))
        return false;
    g_autoptr(RouxStoredBlock) placed = roux_staging_place(writer, stored, err);
    if (!placed)
        return false;
    roux_contents_add_block(writer->contents, placed);
    roux_contents_add_block(writer->added, placed);
    roux_contents_add_fields_of(writer->contents, stored->opened);
    roux_contents_add_fields_of(writer->added, stored->opened);
    roux_contents_advance(writer->contents, placed->checksum);
    count_if_loose(writer, placed);
    return true;
}

void roux_event_writer_clear(RouxEventWriter *writer)
{
    RouxContents *contents = writer->contents;
    roux_staging_replace(writer, g_ptr_array_new_with_free_func(roux_stored_unref));
    roux_contents_clear_fields(contents);
    g_ptr_array_set_size(contents->damage, 0);
    contents->n_lost_rows = 0;
    contents->version = 0;
}
