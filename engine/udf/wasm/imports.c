#include "udf/wasm/imports.h"

#include "base/text.h"
#include "udf/wasm/rename.h"

enum { MAX_NAMED = 8 };

/* The patterns are globs. Without `params`, any numbers will do. */
static const struct {
    const char *module, *name, *params;
    RouxImportAction action;
} FUNCTIONS[] = {
    {"roux", "fail", "ii", ROUX_IMPORT_FAIL},

    /* What C's and Rust's libraries bring with them, even for snprintf or a panic. */
    {"wasi_*", "fd_write", "iiii", ROUX_IMPORT_WRITE},
    {"wasi_*", "fd_seek", NULL, ROUX_IMPORT_NO_FILE},
    {"wasi_*", "fd_close", NULL, ROUX_IMPORT_NO_FILE},
    {"wasi_*", "fd_fdstat_get", NULL, ROUX_IMPORT_NO_FILE},
    {"wasi_*", "fd_prestat_get", NULL, ROUX_IMPORT_NO_FILE},
    {"wasi_*", "fd_prestat_dir_name", NULL, ROUX_IMPORT_NO_FILE},
    {"wasi_*", "args_sizes_get", "ii", ROUX_IMPORT_NO_STRINGS},
    {"wasi_*", "environ_sizes_get", "ii", ROUX_IMPORT_NO_STRINGS},
    {"wasi_*", "args_get", NULL, ROUX_IMPORT_NOTHING},
    {"wasi_*", "environ_get", NULL, ROUX_IMPORT_NOTHING},
    {"wasi_*", "sched_yield", NULL, ROUX_IMPORT_NOTHING},
    {"wasi_*", "proc_exit", NULL, ROUX_IMPORT_EXIT},

    /* Emscripten's, and AssemblyScript's. */
    {"env", "abort", NULL, ROUX_IMPORT_ABORT},
    {"env", "_abort", NULL, ROUX_IMPORT_ABORT},
    {"env", "*__assert_fail", NULL, ROUX_IMPORT_ABORT},
    {"env", "nullFunc_*", NULL, ROUX_IMPORT_ABORT},
    {"env", "abortStackOverflow", NULL, ROUX_IMPORT_STACK_ABORT},
    {"env", "abortOnCannotGrowMemory", NULL, ROUX_IMPORT_MEMORY_ABORT},
    {"env", "emscripten_notify_memory_growth", NULL, ROUX_IMPORT_NOTHING},
};

/* Of module "env". Data comes first in an imported memory, and its upper half is the stack. */
static const struct {
    const char *name;
    uint32_t offset, halves_of_memory;
} GLOBALS[] = {
    {"ABORT", 0, 0},           {"DYNAMICTOP_PTR", 8, 0},   {"tempDoublePtr", 16, 0},
    {"memoryBase", 1024, 0},   {"__memory_base", 1024, 0}, {"tableBase", 0, 0},
    {"__table_base", 1, 0},    {"STACKTOP", 0, 1},         {"STACK_MAX", 0, 2},
    {"__stack_pointer", 0, 2},
};

RouxImportAction roux_wasm_import_action(const RouxWasmImport *function)
{
    if (!function->signature || !roux_wasm_is_numeric(function->signature))
        return ROUX_IMPORT_REFUSED;
    for (size_t i = 0; i < G_N_ELEMENTS(FUNCTIONS); i++)
        if (g_pattern_match_simple(FUNCTIONS[i].module, function->module) &&
            g_pattern_match_simple(FUNCTIONS[i].name, function->shown) &&
            (!FUNCTIONS[i].params || g_str_equal(FUNCTIONS[i].params, function->signature->params)))
            return FUNCTIONS[i].action;
    return ROUX_IMPORT_REFUSED;
}

static size_t find_global(const RouxWasmImport *global)
{
    size_t at = 0;
    while (at < G_N_ELEMENTS(GLOBALS) && !g_str_equal(GLOBALS[at].name, global->shown))
        at++;
    return at;
}

uint32_t roux_wasm_import_value(const RouxWasmModule *module, const RouxWasmImport *global)
{
    uint32_t n_pages = 0;
    for (size_t i = 0; i < module->imports->len; i++) {
        const RouxWasmImport *import = &g_array_index(module->imports, RouxWasmImport, i);
        if (import->kind == ROUX_WASM_MEMORY)
            n_pages = roux_wasm_first_pages(import);
    }
    size_t at = find_global(global);
    return GLOBALS[at].offset + GLOBALS[at].halves_of_memory * n_pages * (ROUX_WASM_PAGE_BYTES / 2);
}

bool roux_wasm_is_provided(const RouxWasmImport *import)
{
    if (import->kind == ROUX_WASM_GLOBAL)
        return g_str_equal(import->module, "env") && import->type == 'i' &&
               find_global(import) < G_N_ELEMENTS(GLOBALS);
    return import->kind != ROUX_WASM_FUNCTION ||
           roux_wasm_import_action(import) != ROUX_IMPORT_REFUSED;
}

bool roux_wasm_check_imports(const RouxWasmModule *module, RouxError **err)
{
    g_autoptr(GString) names = g_string_new(NULL);
    size_t n_refused = 0;
    bool wants_system = false, wants_randomness = false;
    for (size_t i = 0; i < module->imports->len; i++) {
        const RouxWasmImport *import = &g_array_index(module->imports, RouxWasmImport, i);
        wants_randomness |= g_str_equal(import->shown, "random_get");
        if (roux_wasm_is_provided(import) || ++n_refused > MAX_NAMED)
            continue;
        g_autofree char *from = roux_excerpt(import->module, strlen(import->module));
        g_autofree char *name = roux_excerpt(import->shown, strlen(import->shown));
        g_string_append_printf(names, "%s%s.%s", names->len ? ", " : "", from, name);
        wants_system |= g_str_has_prefix(import->module, "wasi");
    }
    if (n_refused == 0)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "%s imports %s%s, which Roux does not provide",
                   module->path, names->str, n_refused > MAX_NAMED ? " and more" : "");
    if (!wants_system)
        return roux_error_hint(err, "Link all that it calls into the module.");
    if (roux_wasm_find_export(module, "__dso_handle")) /* only --export-all shows it */
        return roux_error_hint(err, "It exports everything, which brings in all of its library. "
                                    "Link it with -Wl,--export=NAME, not --export-all.");
    return roux_error_hint(
        err,
        "A function gets no file, network, clock or randomness. Pass it what it needs as "
        "arguments.%s",
        wants_randomness
            ? " Rust's HashMap asks for randomness, unless it is built for wasm32-unknown-unknown."
            : "");
}
