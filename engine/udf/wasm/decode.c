/* Reads the sections of the binary format that say what a module needs and offers. A fault is
 * remembered, and reading then gives zeros, so that it need be checked for only in loops. */
#include "base/text.h"
#include "udf/wasm/module.h"

enum {
    HEADER_BYTES = 8,
    FUNCTION_TYPE = 0x60,
    TAG_KIND = 4,
    HAS_MOST = 1,
    IS_SHARED = 2,
    IS_64_BIT = 4,
};

typedef struct {
    RouxWasmModule *module;
    const uint8_t *at, *end;
    GPtrArray *functions; /* the signature of each, the imported ones first */
    size_t n_without_code;
    bool is_damaged;
    const char *feature; /* that is not supported */
} Decoder;

static bool is_sound(const Decoder *self)
{
    return !self->is_damaged && !self->feature;
}

static void refuse(Decoder *self, const char *feature)
{
    if (is_sound(self))
        self->feature = feature;
}

static RouxWasmSpan read_bytes(Decoder *self, size_t length)
{
    self->is_damaged |= length > (size_t)(self->end - self->at);
    RouxWasmSpan span = {self->at, is_sound(self) ? length : 0};
    self->at += span.length;
    return span;
}

static uint8_t read_byte(Decoder *self)
{
    RouxWasmSpan span = read_bytes(self, 1);
    return span.length ? span.bytes[0] : 0;
}

/* LEB128 */
static uint32_t read_number(Decoder *self)
{
    uint64_t number = 0;
    uint8_t byte = 0x80;
    for (int shift = 0; byte & 0x80 && shift < 32; shift += 7) {
        byte = read_byte(self);
        number |= (uint64_t)(byte & 0x7F) << shift;
    }
    self->is_damaged |= byte & 0x80 || number > UINT32_MAX;
    return (uint32_t)number;
}

static char *read_name(Decoder *self)
{
    RouxWasmSpan name = read_bytes(self, read_number(self));
    GString *shown = g_string_new(NULL);
    roux_append_printable(shown, (const char *)name.bytes, name.length);
    return g_string_free(shown, false);
}

static char read_type(Decoder *self)
{
    uint8_t code = read_byte(self);
    if (code >= 0x7C && code <= 0x7F)
        return "FfIi"[code - 0x7C];
    if (code != 0x70 && code != 0x6F)
        refuse(self, code == 0x7B ? "SIMD" : "typed references");
    return 'r';
}

static char *read_types(Decoder *self)
{
    GString *letters = g_string_new(NULL);
    for (uint32_t n = read_number(self); n && is_sound(self); n--)
        g_string_append_c(letters, read_type(self));
    return g_string_free(letters, false);
}

static RouxWasmLimits read_limits(Decoder *self)
{
    uint8_t flags = read_byte(self);
    if (flags & (IS_SHARED | IS_64_BIT))
        refuse(self, flags & IS_SHARED ? "threads" : "64-bit memory");
    self->is_damaged |= flags > (HAS_MOST | IS_SHARED | IS_64_BIT);
    uint32_t least = read_number(self);
    uint32_t most = flags & HAS_MOST ? read_number(self) : UINT32_MAX;
    self->is_damaged |= least > most;
    return (RouxWasmLimits){least, most};
}

static RouxWasmLimits read_memory_limits(Decoder *self)
{
    if (self->module->has_memory)
        refuse(self, "several memories");
    self->module->has_memory = true;
    return read_limits(self);
}

static RouxWasmKind read_kind(Decoder *self)
{
    uint8_t kind = read_byte(self);
    if (kind == TAG_KIND)
        refuse(self, "exceptions");
    self->is_damaged |= kind > TAG_KIND;
    return kind < TAG_KIND ? kind : ROUX_WASM_GLOBAL;
}

static const RouxWasmSignature *add_function(Decoder *self)
{
    uint32_t index = read_number(self);
    self->is_damaged |= index >= self->module->signatures->len;
    if (!is_sound(self))
        return NULL;
    RouxWasmSignature *signature =
        &g_array_index(self->module->signatures, RouxWasmSignature, index);
    g_ptr_array_add(self->functions, signature);
    return signature;
}

/* One entry of each section */

static void read_signature(Decoder *self)
{
    if (read_byte(self) != FUNCTION_TYPE)
        refuse(self, "garbage collection");
    RouxWasmSignature signature = {.params = read_types(self)};
    signature.results = read_types(self);
    g_array_append_val(self->module->signatures, signature);
}

static void read_import(Decoder *self)
{
    RouxWasmImport import = {.module = read_name(self)};
    import.shown = read_name(self);
    const uint8_t *start = self->at;
    import.kind = read_kind(self);
    if (import.kind == ROUX_WASM_FUNCTION) {
        import.signature = add_function(self);
    } else if (import.kind == ROUX_WASM_MEMORY) {
        import.limits = read_memory_limits(self);
    } else {
        import.type = read_type(self);
        if (import.kind == ROUX_WASM_TABLE)
            import.limits = read_limits(self);
        else
            read_byte(self); /* whether it may change */
    }
    import.description = (RouxWasmSpan){start, (size_t)(self->at - start)};
    g_array_append_val(self->module->imports, import);
}

static void read_function(Decoder *self)
{
    add_function(self);
    self->n_without_code++;
}

static void read_table(Decoder *self)
{
    read_type(self);
    read_limits(self);
}

static void read_memory(Decoder *self)
{
    read_memory_limits(self);
}

static void read_export(Decoder *self)
{
    RouxWasmExport export = {.shown = read_name(self)};
    export.kind = read_kind(self);
    export.index = read_number(self);
    if (export.kind == ROUX_WASM_FUNCTION && export.index < self->functions->len)
        export.signature = self->functions->pdata[export.index];
    self->is_damaged |= export.kind == ROUX_WASM_FUNCTION && !export.signature;
    g_array_append_val(self->module->exports, export);
}

static void read_code(Decoder *self)
{
    read_bytes(self, read_number(self));
    self->is_damaged |= self->n_without_code-- == 0;
}

static void read_tag(Decoder *self)
{
    refuse(self, "exceptions");
}

static void (*const ENTRY_READERS[])(Decoder *) = {
    [ROUX_SECTION_TYPES] = read_signature,    [ROUX_SECTION_IMPORTS] = read_import,
    [ROUX_SECTION_FUNCTIONS] = read_function, [ROUX_SECTION_TABLES] = read_table,
    [ROUX_SECTION_MEMORIES] = read_memory,    [ROUX_SECTION_EXPORTS] = read_export,
    [ROUX_SECTION_CODE] = read_code,          [ROUX_SECTION_TAGS] = read_tag,
};

/* The module */

static void read_section(Decoder *self, RouxWasmSection *section)
{
    self->at = section->content.bytes;
    self->end = self->at + section->content.length;
    section->n_entries = read_number(self);
    section->entries = (RouxWasmSpan){self->at, (size_t)(self->end - self->at)};
    for (uint32_t i = 0; i < section->n_entries && is_sound(self); i++)
        ENTRY_READERS[section->id](self);
    self->is_damaged |= self->at != self->end;
}

static bool check_header(const char *path, RouxWasmSpan file, RouxError **err)
{
    static const char header[HEADER_BYTES] = "\0asm\1\0\0";
    if (memcmp(file.bytes, header, MIN(file.length, HEADER_BYTES)) == 0)
        return true;
    if (file.length >= HEADER_BYTES && memcmp(file.bytes, header, HEADER_BYTES / 2) == 0)
        return roux_wasm_fail_on_feature(path, "the component model, or a later format", err);
    roux_error_set(err, ROUX_ERROR_USAGE, "%s is not a WebAssembly module", path);
    return roux_error_hint(err, "Give C as source = \"f.c\"; turn the text format into a module "
                                "with wat2wasm.");
}

static bool read_sections(Decoder *self, RouxWasmSpan file, RouxError **err)
{
    Decoder outer = {.at = file.bytes, .end = file.bytes + file.length};
    uint32_t seen = 0; /* a bit for each id */
    read_bytes(&outer, HEADER_BYTES);
    while (outer.at < outer.end && is_sound(&outer) && is_sound(self)) {
        RouxWasmSection section = {.id = read_byte(&outer)};
        section.content = read_bytes(&outer, read_number(&outer));
        if (section.id == ROUX_SECTION_CUSTOM || !is_sound(&outer))
            continue;
        self->at = section.content.bytes;
        self->is_damaged |= section.id > ROUX_SECTION_TAGS || seen >> section.id & 1;
        if (is_sound(self) && ENTRY_READERS[section.id])
            read_section(self, &section);
        seen |= is_sound(self) ? 1U << section.id : 0;
        g_array_append_val(self->module->sections, section);
    }
    const char *path = self->module->path;
    if (self->feature)
        return roux_wasm_fail_on_feature(path, self->feature, err);
    if (self->is_damaged)
        roux_error_set(err, ROUX_ERROR_USAGE, "%s is damaged near byte %td", path,
                       self->at - file.bytes);
    else if (outer.is_damaged || self->n_without_code)
        roux_error_set(err, ROUX_ERROR_USAGE, "%s is truncated: it ends after %zu bytes", path,
                       file.length);
    else
        return true;
    return roux_error_hint(err, "Build it again, or copy it again as a binary file.");
}

static void clear_signature(void *signature)
{
    g_free(((RouxWasmSignature *)signature)->params);
    g_free(((RouxWasmSignature *)signature)->results);
}

static void clear_import(void *import)
{
    g_free(((RouxWasmImport *)import)->module);
    g_free(((RouxWasmImport *)import)->shown);
}

static void clear_export(void *export)
{
    g_free(((RouxWasmExport *)export)->shown);
}

static GArray *array_new(size_t element_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(false, false, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

RouxWasmModule *roux_wasm_module_decode(const char *path, GBytes *bytes, RouxError **err)
{
    g_autoptr(RouxWasmModule) module = g_new(RouxWasmModule, 1);
    *module = (RouxWasmModule){
        .path = g_strdup(path),
        .hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes),
        .bytes = g_bytes_ref(bytes),
        .sections = array_new(sizeof(RouxWasmSection), NULL),
        .signatures = array_new(sizeof(RouxWasmSignature), clear_signature),
        .imports = array_new(sizeof(RouxWasmImport), clear_import),
        .exports = array_new(sizeof(RouxWasmExport), clear_export),
    };
    RouxWasmSpan file = {.length = g_bytes_get_size(bytes)};
    file.bytes = file.length ? g_bytes_get_data(bytes, NULL) : (const uint8_t *)"";
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    if (!check_header(path, file, err) ||
        !read_sections(&(Decoder){.module = module, .functions = functions}, file, err))
        return NULL;
    return g_steal_pointer(&module);
}
