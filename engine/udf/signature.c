#include "udf/signature.h"

#include "base/suggest.h"
#include "base/text.h"
#include "base/type.h"

static bool has_signature(const RouxWasmExport *export, const char *params, const char *results)
{
    return export && export->kind == ROUX_WASM_FUNCTION &&
           g_str_equal(export->signature->params, params) &&
           g_str_equal(export->signature->results, results);
}

bool roux_export_takes_columns(const RouxWasmModule *module, const RouxWasmExport *export)
{
    return has_signature(export, "iii", "") && module->has_memory &&
           has_signature(roux_wasm_find_export(module, ROUX_BUFFER_EXPORT), "i", "i");
}

static const char *type_name_for(char letter)
{
    return roux_wasm_is_float(letter) ? "double" : "integer";
}

char *roux_export_declaration(const RouxWasmExport *export)
{
    GString *text = g_string_new("args = {");
    for (const char *param = export->signature->params; *param; param++)
        g_string_append_printf(text, " \"%s\"%s", type_name_for(*param), param[1] ? "," : " ");
    g_string_append_printf(text, "}, returns = \"%s\"",
                           type_name_for(export->signature->results[0]));
    return g_string_free(text, false);
}

static bool suits(RouxType type, char letter)
{
    return !roux_kind_has_bytes(type.kind) &&
           roux_wasm_is_float(letter) == (type.kind == ROUX_DOUBLE);
}

static bool is_plain_match(const RouxUdf *udf, const RouxWasmSignature *signature)
{
    bool matches = roux_wasm_is_plain(signature) && strlen(signature->params) == udf->n_args &&
                   suits(udf->returns, signature->results[0]);
    for (size_t i = 0; matches && i < udf->n_args; i++)
        matches = suits(udf->args[i], signature->params[i]);
    return matches;
}

static bool fail_on_signature(const RouxUdf *udf, const RouxWasmExport *export, RouxError **err)
{
    g_autofree char *actual = roux_wasm_signature_text(export->signature);
    g_autoptr(GString) declared = g_string_new(NULL);
    bool has_bytes = roux_kind_has_bytes(udf->returns.kind);
    for (size_t i = 0; i < udf->n_args; i++) {
        g_string_append_printf(declared, "%s%s", i ? ", " : "", roux_type_name(udf->args[i]).text);
        has_bytes |= roux_kind_has_bytes(udf->args[i].kind);
    }
    roux_error_set(err, ROUX_ERROR_USAGE,
                   "export \"%s\" has the signature %s, but is declared as (%s) -> %s",
                   export->shown, actual, declared->str, roux_type_name(udf->returns).text);
    if (has_signature(export, "iii", ""))
        return roux_error_hint(err, "To take columns, its module must also export "
                                    "\"" ROUX_BUFFER_EXPORT "\"; see \"roux udf header\".");
    if (has_bytes)
        return roux_error_hint(err, "Text, blobs and decimals need a function that takes columns; "
                                    "see \"roux udf header\".");
    if (!roux_wasm_is_plain(export->signature))
        return roux_error_hint(err, "A plain function takes numbers, and returns one.");
    g_autofree char *declaration = roux_export_declaration(export);
    return roux_error_hint(err, "Declare it with %s.", declaration);
}

static bool fail_on_name(const RouxUdf *udf, const RouxWasmModule *module, RouxError **err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < module->exports->len; i++) {
        const RouxWasmExport *export = &g_array_index(module->exports, RouxWasmExport, i);
        if (export->kind == ROUX_WASM_FUNCTION && !roux_wasm_is_set_up(export))
            g_ptr_array_add(names, export->shown);
    }
    g_autofree char *shown = roux_excerpt(udf->export, strlen(udf->export));
    roux_error_set(err, ROUX_ERROR_USAGE, "%s exports no function \"%s\"",
                   udf->wasm ? udf->wasm : udf->source, shown);
    if (names->len)
        roux_error_suggest(err, udf->export, (const char *const *)names->pdata, names->len);
    return roux_error_hint(err, udf->wasm ? "Link it with -Wl,--export=NAME or, in Rust, mark it "
                                            "#[no_mangle] pub extern \"C\"."
                                          : "Only a function that is not static can be called.");
}

static bool check_export(const RouxUdf *udf, const RouxWasmModule *module,
                         const RouxWasmExport *export, RouxError **err)
{
    if (!export || export->kind != ROUX_WASM_FUNCTION)
        return fail_on_name(udf, module, err);
    if (roux_export_takes_columns(module, export))
        return true;
    if (!is_plain_match(udf, export->signature))
        return fail_on_signature(udf, export, err);
    if (!udf->takes_null)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "export \"%s\" takes plain numbers, so no NULL",
                   export->shown);
    return roux_error_hint(err, "Remove takes_null, or take columns; see \"roux udf header\".");
}

const RouxWasmExport *roux_udf_match_export(const RouxUdf *udf, const RouxWasmModule *module,
                                            RouxError **err)
{
    const RouxWasmExport *export = roux_wasm_find_export(module, udf->export);
    return check_export(udf, module, export, err) ? export : NULL;
}
