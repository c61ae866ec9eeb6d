#include "eventstore/store/draft.h"

#include "eventstore/store/encode.h"

enum {
    FULL_BYTES = 64 * 1024 * 1024,
    VALUE_BYTES = sizeof(uint16_t) + sizeof(uint64_t),
    MAX_BYTES = 1024 * 1024 * 1024, /* offsets have 32 bits */
    FIRST_CAPACITY = 16,
    N_STORED_KINDS = ROUX_DATUM_LIST + 1,
};

typedef struct {
    char *name;
    RouxDraftColumn *columns[N_STORED_KINDS]; /* each is made when its first value comes */
} Field;

struct RouxDraft {
    RouxTextSet names;
    GArray *fields; /* of Field, numbered as in `names` */
    size_t n_rows, n_bytes;
};

static void column_free(RouxDraftColumn *column)
{
    if (!column)
        return;
    roux_text_set_clear(&column->texts);
    g_free(column->rows);
    g_free(column->words);
    g_free(column);
}

static void field_clear(void *data)
{
    Field *field = data;
    for (size_t kind = 0; kind < N_STORED_KINDS; kind++)
        column_free(field->columns[kind]);
    g_free(field->name);
}

static Field *field_at(const RouxDraft *draft, size_t number)
{
    return &g_array_index(draft->fields, Field, number);
}

RouxDraft *roux_draft_new(void)
{
    RouxDraft *draft = g_new0(RouxDraft, 1);
    draft->fields = g_array_new(false, false, sizeof(Field));
    g_array_set_clear_func(draft->fields, field_clear);
    return draft;
}

void roux_draft_free(RouxDraft *draft)
{
    if (!draft)
        return;
    roux_text_set_clear(&draft->names);
    g_array_unref(draft->fields);
    g_free(draft);
}

uint32_t roux_draft_field(RouxDraft *draft, const char *name, size_t length)
{
    uint32_t number = roux_text_set_add(&draft->names, name, length);
    if (number == draft->fields->len) {
        Field field = {.name = g_strndup(length ? name : "", length)};
        g_array_append_val(draft->fields, field);
    }
    return number;
}

static RouxDraftColumn *grow(RouxDraftColumn *column, RouxDatumKind kind)
{
    if (!column) {
        column = g_new0(RouxDraftColumn, 1);
        column->kind = kind;
    }
    column->capacity = MAX(column->capacity * 2, FIRST_CAPACITY);
    column->rows = g_renew(uint16_t, column->rows, column->capacity);
    column->words = g_renew(uint64_t, column->words, column->capacity);
    return column;
}

static inline void put(RouxDraft *draft, size_t row, uint32_t field, RouxDatum value)
{
    RouxDraftColumn **place = &field_at(draft, field)->columns[value.kind], *column = *place;
    if (G_UNLIKELY(!column || column->n_values == column->capacity))
        *place = column = grow(column, value.kind);
    uint64_t word = (uint64_t)value.i64;
    if (value.kind >= ROUX_DATUM_TEXT) {
        uint32_t n_known = column->texts.n_texts;
        word = roux_text_set_add(&column->texts, value.bytes, value.length);
        draft->n_bytes += word == n_known ? value.length : 0;
    }
    column->rows[column->n_values] = (uint16_t)row;
    column->words[column->n_values++] = word;
}

size_t roux_draft_extend(RouxDraft *draft, size_t n_rows)
{
    g_assert(draft->n_rows + n_rows <= ROUX_BLOCK_ROWS);
    draft->n_rows += n_rows;
    return draft->n_rows - n_rows;
}

void roux_draft_put(RouxDraft *draft, size_t row, uint32_t field, RouxDatum value)
{
    put(draft, row, field, value);
    draft->n_bytes += VALUE_BYTES;
}

void roux_draft_add(RouxDraft *draft, const RouxFieldValue *values, size_t n)
{
    size_t row = roux_draft_extend(draft, 1);
    for (size_t i = 0; i < n; i++)
        put(draft, row, values[i].field, values[i].value);
    draft->n_bytes += n * VALUE_BYTES;
}

size_t roux_draft_rows(const RouxDraft *draft)
{
    return draft->n_rows;
}

bool roux_draft_is_full(const RouxDraft *draft)
{
    return draft->n_rows == ROUX_BLOCK_ROWS || draft->n_bytes >= FULL_BYTES;
}

typedef struct {
    const char *name;
    RouxDraftColumn *column;
} NamedColumn;

static void list_columns_of(const Field *field, GArray *columns)
{
    for (size_t kind = 0; kind < N_STORED_KINDS; kind++) {
        NamedColumn named = {field->name, field->columns[kind]};
        if (named.column && named.column->n_values)
            g_array_append_val(columns, named);
    }
}

/* Those that have values, in the order in which they are stored. */
static GArray *list_columns(const RouxDraft *draft)
{
    GArray *columns = g_array_new(false, false, sizeof(NamedColumn));
    const Field *thinned = NULL;
    for (size_t i = 0; i < draft->fields->len; i++) {
        if (g_str_equal(field_at(draft, i)->name, ROUX_THINNED_FIELD))
            thinned = field_at(draft, i);
        else
            list_columns_of(field_at(draft, i), columns);
    }
    if (thinned)
        list_columns_of(thinned, columns);
    return columns;
}

static GBytes *encode(const NamedColumn *columns, size_t n_columns, size_t n_rows)
{
    RouxBlockHeader header = {.n_rows = (uint32_t)n_rows, .n_columns = (uint32_t)n_columns};
    size_t name_at = sizeof header + n_columns * sizeof(RouxColumnEntry);
    GString *block = g_string_set_size(g_string_new(NULL), name_at);
    memcpy(block->str, &header, sizeof header);
    for (size_t i = 0; i < n_columns; i++)
        g_string_append_len(block, columns[i].name, (gssize)strlen(columns[i].name) + 1);
    size_t directory_size = block->len;

    for (size_t i = 0; i < n_columns; i++) {
        RouxColumnEntry entry = roux_column_encode(columns[i].column, n_rows, block);
        entry.name_at = (uint32_t)name_at;
        name_at += strlen(columns[i].name) + 1;
        memcpy(block->str + sizeof header + i * sizeof entry, &entry, sizeof entry);
    }
    static const char slack[ROUX_BITS_SLACK];
    g_string_append_len(block, slack, sizeof slack);
    roux_seal_write(block->str, directory_size, ROUX_BLOCK_MAGIC);
    size_t size = block->len;
    return g_bytes_new_take(g_realloc(g_string_free(block, false), size), size);
}

/* A column that was well filled keeps its memory, as the next block is likely to be the same. */
static void empty(RouxDraft *draft)
{
    for (size_t i = 0; i < draft->fields->len; i++) {
        for (size_t kind = 0; kind < N_STORED_KINDS; kind++) {
            RouxDraftColumn **column = &field_at(draft, i)->columns[kind];
            if (*column && (*column)->n_values > (*column)->capacity / 4) {
                (*column)->n_values = 0;
                roux_text_set_clear(&(*column)->texts);
            } else {
                g_clear_pointer(column, column_free);
            }
        }
    }
    draft->n_rows = draft->n_bytes = 0;
}

GBytes *roux_draft_encode(RouxDraft *draft, RouxError **err)
{
    GBytes *block = NULL;
    if (draft->n_bytes <= MAX_BYTES) {
        g_autoptr(GArray) columns = list_columns(draft);
        block = encode((const NamedColumn *)columns->data, columns->len, draft->n_rows);
    } else {
        roux_error_set(err, ROUX_ERROR_LIMIT, "an event is too large: a block holds at most 1 GB");
    }
    empty(draft);
    return block;
}

/* Copying from a block */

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
