#include "udf/wasm/glue.h"

#include <inttypes.h>

#include "udf/wasm/imports.h"

/* As wasm2c names them. */
static const char *c_type(char letter)
{
    return letter == 'i'   ? "u32"
           : letter == 'I' ? "u64"
           : letter == 'f' ? "f32"
           : letter        ? "f64"
                           : "void";
}

static const char *column_type(char letter)
{
    return roux_wasm_is_float(letter) ? "double" : "int64_t";
}

static void add_signature_numbers(GString *out, const RouxWasmModule *module)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_string_append(out, "static const uint32_t SIGNATURE_NUMBERS[] = {");
    for (size_t i = 0; i < module->signatures->len; i++) {
        const RouxWasmSignature *signature =
            &g_array_index(module->signatures, RouxWasmSignature, i);
        char *key = g_strconcat(signature->params, ">", signature->results, NULL);
        size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, key));
        number = number ? number : i + 1;
        g_hash_table_insert(numbers, key, GSIZE_TO_POINTER(number));
        g_string_append_printf(out, "%zu, ", number);
    }
    g_string_append(out, "0};\n");
}

static void add_function_import(GString *out, const RouxWasmImport *import, size_t number)
{
    const char *params = import->signature->params, *results = import->signature->results;
    g_string_append_printf(out, "%s IMPORT(%zu)(struct IMPORTS *imports", c_type(*results), number);
    for (size_t i = 0; params[i]; i++)
        g_string_append_printf(out, ", %s a%zu", c_type(params[i]), i);
    g_string_append_printf(out, ") { %shost->call_import(%d, (uint64_t[]){",
                           *results ? "return " : "", roux_wasm_import_action(import));
    for (size_t i = 0; params[i]; i++)
        g_string_append_printf(out, "a%zu, ", i);
    g_string_append(out, "0}); }\n");
}

/* Returns whether wasm2c's code takes any. */
static bool add_imports(GString *out, const RouxWasmModule *module)
{
    size_t start = out->len;
    for (size_t i = 0; i < module->imports->len; i++) {
        const RouxWasmImport *import = &g_array_index(module->imports, RouxWasmImport, i);
        if (import->kind == ROUX_WASM_FUNCTION)
            add_function_import(out, import, i);
        else if (import->kind == ROUX_WASM_GLOBAL)
            g_string_append_printf(out, "GLOBAL(%zu, %" PRIu32 "u)\n", i,
                                   roux_wasm_import_value(module, import));
    }
    return out->len > start;
}

static void add_loop(GString *out, const RouxWasmSignature *signature, size_t number)
{
    const char *params = signature->params;
    char result = *signature->results;
    g_string_append_printf(out, "LOOP(%zu, %zu, true", number, strlen(params));
    for (size_t i = 0; params[i]; i++)
        if (params[i] == 'i' || params[i] == 'f')
            g_string_append_printf(out, " && roux_fits_%s(ARG(%s, %zu))",
                                   roux_wasm_type_name(params[i]), column_type(params[i]), i);
    g_string_append(out, ", ");
    if (result)
        g_string_append_printf(out, "SET_RESULT(%s, %s", column_type(result),
                               result == 'i' ? "(int32_t)" : "");
    g_string_append_printf(out, "EXPORT(%zu)(module", number);
    for (size_t i = 0; params[i]; i++)
        g_string_append_printf(out, ", ARG(%s, %zu)", column_type(params[i]), i);
    g_string_append(out, result ? ")))\n" : "))\n");
}

static void add_loops(GString *out, const RouxWasmModule *module)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < module->exports->len; i++) {
        const RouxWasmSignature *signature =
            g_array_index(module->exports, RouxWasmExport, i).signature;
        if (signature && roux_wasm_is_numeric(signature)) {
            add_loop(out, signature, i);
            g_string_append_printf(list, "loop%zu, ", i);
        } else {
            g_string_append(list, "NULL, ");
        }
    }
    g_string_append_printf(out, "static const RouxWasmLoop LOOPS[] = {%sNULL};\n", list->str);
}

char *roux_wasm_glue(const RouxWasmModule *module)
{
    GString *out = g_string_new("#include \"runtime.h\"\n");
    add_signature_numbers(out, module);
    g_string_append(out, "#include \"module.c\"\n");
    bool has_imports = add_imports(out, module);
    add_loops(out, module);
    g_string_append_printf(out, "GUEST_CODE(INSTANTIATE(module%s);", has_imports ? ", NULL" : "");
    const RouxWasmExport *export;
    for (size_t i = 0; (export = roux_wasm_set_up_export(module, i)); i++)
        g_string_append_printf(out, " EXPORT(%td)(module);",
                               export - &g_array_index(module->exports, RouxWasmExport, 0));
    g_string_append(out, ")\n");
    return g_string_free(out, false);
}
