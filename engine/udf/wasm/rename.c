#include "udf/wasm/rename.h"

enum { HEADER_BYTES = 8, ROOMY_PAGES = 32 };

typedef struct {
    GByteArray *bytes;
    uint32_t n;
} Entries;

static void put_byte(GByteArray *out, uint8_t byte)
{
    g_byte_array_append(out, &byte, 1);
}

static void put_span(GByteArray *out, RouxWasmSpan span)
{
    g_byte_array_append(out, span.bytes, span.length);
}

/* LEB128 */
static void put_number(GByteArray *out, size_t number)
{
    for (; number > 0x7F; number >>= 7)
        put_byte(out, (number & 0x7F) | 0x80);
    put_byte(out, number);
}

static void put_sized(GByteArray *out, const void *bytes, size_t length)
{
    put_number(out, length);
    g_byte_array_append(out, bytes, length);
}

static void put_name(GByteArray *out, char letter, size_t number)
{
    g_autofree char *name = g_strdup_printf("%c%zu", letter, number);
    put_sized(out, name, strlen(name));
}

static void put_limits(GByteArray *out, uint32_t least, uint32_t most)
{
    put_byte(out, most != UINT32_MAX);
    put_number(out, least);
    if (most != UINT32_MAX)
        put_number(out, most);
}

uint32_t roux_wasm_first_pages(const RouxWasmImport *memory)
{
    return CLAMP(ROOMY_PAGES, memory->limits.least, memory->limits.most);
}

/* `sections` is indexed by id. */
static void add_import(Entries *sections, const RouxWasmImport *import, size_t number)
{
    Entries *to = &sections[import->kind == ROUX_WASM_MEMORY  ? ROUX_SECTION_MEMORIES
                            : import->kind == ROUX_WASM_TABLE ? ROUX_SECTION_TABLES
                                                              : ROUX_SECTION_IMPORTS];
    to->n++;
    if (import->kind == ROUX_WASM_MEMORY) {
        put_limits(to->bytes, roux_wasm_first_pages(import), import->limits.most);
    } else if (import->kind == ROUX_WASM_TABLE) {
        put_byte(to->bytes, import->description.bytes[1]);
        /* With one more for the null pointer, before __table_base. */
        put_limits(to->bytes, MIN(import->limits.least, UINT32_MAX - 1) + 1, UINT32_MAX);
    } else {
        put_sized(to->bytes, "h", 1);
        put_name(to->bytes, 'i', number);
        put_span(to->bytes, import->description);
    }
}

static void add_export(Entries *exports, const RouxWasmExport *export, size_t number)
{
    if (export->kind != ROUX_WASM_FUNCTION)
        return;
    exports->n++;
    put_name(exports->bytes, 'e', number);
    put_byte(exports->bytes, ROUX_WASM_FUNCTION);
    put_number(exports->bytes, export->index);
}

static bool is_written_anew(RouxWasmSectionId id)
{
    return id == ROUX_SECTION_IMPORTS || id == ROUX_SECTION_TABLES || id == ROUX_SECTION_MEMORIES ||
           id == ROUX_SECTION_EXPORTS;
}

/* Writes, and empties, those of `sections` whose place is before `next_id`. */
static void put_due_sections(GByteArray *out, Entries *sections, size_t next_id)
{
    for (size_t id = 0; id < MIN(next_id, ROUX_SECTION_EXPORTS + 1); id++) {
        if (!sections[id].n)
            continue;
        g_autoptr(GByteArray) content = g_byte_array_new();
        put_number(content, sections[id].n);
        g_byte_array_append(content, sections[id].bytes->data, sections[id].bytes->len);
        put_byte(out, id);
        put_sized(out, content->data, content->len);
        sections[id].n = 0;
    }
}

GByteArray *roux_wasm_rename(const RouxWasmModule *module)
{
    Entries sections[ROUX_SECTION_EXPORTS + 1];
    for (size_t id = 0; id < G_N_ELEMENTS(sections); id++)
        sections[id] = (Entries){g_byte_array_new(), 0};
    for (size_t i = 0; i < module->imports->len; i++)
        add_import(sections, &g_array_index(module->imports, RouxWasmImport, i), i);
    for (size_t i = 0; i < module->exports->len; i++)
        add_export(&sections[ROUX_SECTION_EXPORTS],
                   &g_array_index(module->exports, RouxWasmExport, i), i);

    GByteArray *out = g_byte_array_new();
    g_byte_array_append(out, g_bytes_get_data(module->bytes, NULL), HEADER_BYTES);
    for (size_t i = 0; i < module->sections->len; i++) {
        const RouxWasmSection *section = &g_array_index(module->sections, RouxWasmSection, i);
        if (section->id == ROUX_SECTION_TABLES || section->id == ROUX_SECTION_MEMORIES) {
            sections[section->id].n += section->n_entries;
            put_span(sections[section->id].bytes, section->entries);
        } else if (!is_written_anew(section->id) && section->id != ROUX_SECTION_TAGS) {
            put_due_sections(out, sections, section->id);
            put_byte(out, section->id);
            put_sized(out, section->content.bytes, section->content.length);
        }
    }
    put_due_sections(out, sections, SIZE_MAX);
    for (size_t id = 0; id < G_N_ELEMENTS(sections); id++)
        g_byte_array_unref(sections[id].bytes);
    return out;
}
