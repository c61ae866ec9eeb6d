/* udf/wasm/ turns a WebAssembly module into native code, and runs that safely.
 *
 *   source.h    C, compiled to a module
 *   module.h    what a module imports and exports, read from its bytes
 *   imports.h   what it may import
 *   library.h   its native code: renamed (rename.h), then wasm2c, then with glue.h through cc
 *   workshop.h  where those compilers run; cache.h keeps what they make
 *   instance.h  its memory, and calls to it, under the protection of guard.h;
 *               host.h is what it can call
 *   guest/      C that is compiled with each module, and not with Roux */
#ifndef ROUX_UDF_WASM_MODULE_H
#define ROUX_UDF_WASM_MODULE_H

#include "base/base.h"

enum { ROUX_WASM_MAX_MB = 64, ROUX_WASM_MAX_PARAMS = 32, ROUX_WASM_PAGE_BYTES = 65536 };

/* These two are numbered as in the binary format. */
typedef enum {
    ROUX_WASM_FUNCTION,
    ROUX_WASM_TABLE,
    ROUX_WASM_MEMORY,
    ROUX_WASM_GLOBAL
} RouxWasmKind;
typedef enum {
    ROUX_SECTION_CUSTOM = 0,
    ROUX_SECTION_TYPES = 1,
    ROUX_SECTION_IMPORTS = 2,
    ROUX_SECTION_FUNCTIONS = 3,
    ROUX_SECTION_TABLES = 4,
    ROUX_SECTION_MEMORIES = 5,
    ROUX_SECTION_EXPORTS = 7,
    ROUX_SECTION_CODE = 10,
    ROUX_SECTION_TAGS = 13,
} RouxWasmSectionId;

/* A letter for each value: i and I are i32 and i64, f and F are f32 and f64, r is a reference. */
typedef struct {
    char *params, *results;
} RouxWasmSignature;

typedef struct {
    const uint8_t *bytes;
    size_t length;
} RouxWasmSpan;

typedef struct {
    uint32_t least, most; /* pages or elements; UINT32_MAX: no most */
} RouxWasmLimits;

/* Names may hold any bytes. They are kept as `shown`, in which the unprintable are escapes. */
typedef struct {
    char *module, *shown;
    RouxWasmKind kind;
    RouxWasmSpan description;           /* what follows its name */
    const RouxWasmSignature *signature; /* of a function */
    RouxWasmLimits limits;              /* of a memory or a table */
    char type;                          /* of a global */
} RouxWasmImport;

typedef struct {
    char *shown;
    RouxWasmKind kind;
    uint32_t index;
    const RouxWasmSignature *signature; /* of a function */
} RouxWasmExport;

typedef struct {
    RouxWasmSectionId id;
    RouxWasmSpan content;
    uint32_t n_entries;   /* of a section that is decoded */
    RouxWasmSpan entries; /* which follow their number */
} RouxWasmSection;

typedef struct {
    char *path; /* as the user gave it */
    char *hash; /* SHA-256, since code that is cached under it is trusted */
    GBytes *bytes;
    GArray *sections, *signatures, *imports, *exports;
    bool has_memory;
} RouxWasmModule;

/* That a module, or its source, is there and not too large. */
bool roux_wasm_check_file(const char *dir, const char *path, RouxError **err);
/* `path` is relative to `dir`. The functions' code is not looked at. */
RouxWasmModule *roux_wasm_module_read(const char *dir, const char *path, RouxError **err);
RouxWasmModule *roux_wasm_module_decode(const char *path, GBytes *bytes, RouxError **err);
void roux_wasm_module_free(RouxWasmModule *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxWasmModule, roux_wasm_module_free)

const RouxWasmExport *roux_wasm_find_export(const RouxWasmModule *module, const char *name);
/* The `order`th, from 0, of the exports that set a new instance up; NULL past the last. */
const RouxWasmExport *roux_wasm_set_up_export(const RouxWasmModule *module, size_t order);
bool roux_wasm_is_set_up(const RouxWasmExport *export);

static inline bool roux_wasm_is_float(char letter)
{
    return letter == 'f' || letter == 'F';
}

/* It takes numbers, and returns one or none. */
bool roux_wasm_is_numeric(const RouxWasmSignature *signature);
/* It takes numbers, and returns one. */
bool roux_wasm_is_plain(const RouxWasmSignature *signature);
const char *roux_wasm_type_name(char letter);
const char *roux_wasm_kind_name(RouxWasmKind kind);
/* "(i32, i32) -> i32" */
char *roux_wasm_signature_text(const RouxWasmSignature *signature);

/* `feature` is such as "SIMD". Returns false. */
bool roux_wasm_fail_on_feature(const char *path, const char *feature, RouxError **err);

#endif
