#include "eventstore/store/contents.h"

#include "eventstore/store/seal.h"

RouxContents *roux_contents_new(void)
{
    RouxContents *contents = g_new(RouxContents, 1);
    *contents = (RouxContents){
        .blocks = g_ptr_array_new_with_free_func(roux_stored_unref),
        .fields = g_array_new(false, false, sizeof(RouxEventField)),
        .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .state = json_object(),
        .damage = g_ptr_array_new_with_free_func(g_free),
    };
    roux_contents_clear_fields(contents);
    return contents;
}

void roux_contents_free(RouxContents *contents)
{
    if (!contents)
        return;
    g_ptr_array_unref(contents->blocks);
    g_array_unref(contents->fields);
    g_hash_table_unref(contents->places);
    json_decref(contents->state);
    g_ptr_array_unref(contents->damage);
    g_free(contents);
}

void roux_contents_add_field(RouxContents *contents, const char *name, unsigned kinds)
{
    void *place;
    if (g_hash_table_lookup_extended(contents->places, name, NULL, &place)) {
        g_array_index(contents->fields, RouxEventField, GPOINTER_TO_UINT(place)).kinds |= kinds;
        return;
    }
    char *kept = g_strdup(name);
    g_hash_table_insert(contents->places, kept, GUINT_TO_POINTER(contents->fields->len));
    RouxEventField field = {kept, kinds};
    g_array_append_val(contents->fields, field);
}

void roux_contents_add_fields_of(RouxContents *contents, const RouxBlock *block)
{
    for (size_t i = 0; i < block->n_columns; i++)
        roux_contents_add_field(contents, block->columns[i].name, 1U << block->columns[i].kind);
}

void roux_contents_clear_fields(RouxContents *contents)
{
    g_array_set_size(contents->fields, 0);
    g_hash_table_remove_all(contents->places);
    roux_contents_add_field(contents, ROUX_TIME_FIELD, ROUX_KINDS(TIME));
}

void roux_contents_add_block(RouxContents *contents, RouxStoredBlock *block)
{
    g_ptr_array_add(contents->blocks, roux_stored_ref(block));
    contents->n_rows += block->info.n_rows;
}

void roux_contents_replace_blocks(RouxContents *contents, GPtrArray *blocks)
{
    g_ptr_array_unref(contents->blocks);
    contents->blocks = blocks;
    contents->n_rows = 0;
    for (size_t i = 0; i < blocks->len; i++)
        contents->n_rows += ((const RouxStoredBlock *)blocks->pdata[i])->info.n_rows;
}

void roux_contents_add_all(RouxContents *contents, const RouxContents *more)
{
    for (size_t i = 0; i < more->blocks->len; i++)
        roux_contents_add_block(contents, more->blocks->pdata[i]);
    for (size_t i = 0; i < more->fields->len; i++) {
        const RouxEventField *field = &g_array_index(more->fields, RouxEventField, i);
        roux_contents_add_field(contents, field->name, field->kinds);
    }
    for (size_t i = 0; i < more->damage->len; i++)
        g_ptr_array_add(contents->damage, g_strdup(more->damage->pdata[i]));
    json_object_update(contents->state, more->state);
    contents->n_lost_rows += more->n_lost_rows;
    contents->version = more->version;
}

void roux_contents_advance(RouxContents *contents, uint64_t change)
{
    const uint64_t both[] = {contents->version, change};
    contents->version = roux_checksum(both, sizeof both, 0);
}
