#include "udf/describe.h"

#include "udf/signature.h"
#include "udf/wasm/imports.h"

static json_t *describe_export(const RouxWasmModule *module, const RouxWasmExport *export)
{
    const RouxWasmSignature *signature = export->signature;
    bool takes_columns = roux_export_takes_columns(module, export);
    bool is_plain = signature && roux_wasm_is_plain(signature) &&
                    !g_str_equal(export->shown, ROUX_BUFFER_EXPORT);
    g_autofree char *text = signature ? roux_wasm_signature_text(signature) : NULL;
    g_autofree char *declaration = is_plain ? roux_export_declaration(export) : NULL;
    const char *convention = takes_columns ? "columns" : is_plain ? "plain" : NULL;
    return json_pack("{ss ss ss? ss? ss?}", "name", export->shown, "kind",
                     roux_wasm_kind_name(export->kind), "signature", text, "convention", convention,
                     "declaration", declaration);
}

static json_t *describe_import(const RouxWasmImport *import)
{
    g_autofree char *name = g_strconcat(import->module, ".", import->shown, NULL);
    g_autofree char *text = import->signature ? roux_wasm_signature_text(import->signature) : NULL;
    return json_pack("{ss ss ss? sb}", "name", name, "kind", roux_wasm_kind_name(import->kind),
                     "signature",
                     import->kind == ROUX_WASM_GLOBAL ? roux_wasm_type_name(import->type) : text,
                     "provided", roux_wasm_is_provided(import));
}

json_t *roux_wasm_describe(const RouxWasmModule *module)
{
    json_t *exports = json_array(), *imports = json_array();
    for (size_t i = 0; i < module->exports->len; i++)
        json_array_append_new(
            exports, describe_export(module, &g_array_index(module->exports, RouxWasmExport, i)));
    for (size_t i = 0; i < module->imports->len; i++)
        json_array_append_new(imports,
                              describe_import(&g_array_index(module->imports, RouxWasmImport, i)));
    return json_pack("{ss so so}", "sha256", module->hash, "exports", exports, "imports", imports);
}
