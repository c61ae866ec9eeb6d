#include "udf/wasm/module.h"

#include <sys/stat.h>

bool roux_wasm_check_file(const char *dir, const char *path, RouxError **err)
{
    g_autofree char *full_path = g_canonicalize_filename(path, dir);
    struct stat status;
    if (stat(full_path, &status) != 0)
        return roux_error_errno(err, "cannot read %s", path);
    if (!S_ISREG(status.st_mode))
        return roux_error_set(err, ROUX_ERROR_USAGE, "%s is not a file", path);
    if (status.st_size <= (off_t)ROUX_WASM_MAX_MB << 20)
        return true;
    roux_error_set(err, ROUX_ERROR_LIMIT, "%s is larger than %d MB", path, ROUX_WASM_MAX_MB);
    return roux_error_hint(err, "A module is smaller when it is optimised and stripped.");
}

RouxWasmModule *roux_wasm_module_read(const char *dir, const char *path, RouxError **err)
{
    if (!roux_wasm_check_file(dir, path, err))
        return NULL;
    g_autofree char *full_path = g_canonicalize_filename(path, dir);
    char *content = NULL;
    size_t length = 0;
    GError *error = NULL;
    if (!g_file_get_contents(full_path, &content, &length, &error)) {
        roux_error_take_glib(err, ROUX_ERROR_IO, error);
        return NULL;
    }
    g_autoptr(GBytes) bytes = g_bytes_new_take(content, length);
    return roux_wasm_module_decode(path, bytes, err);
}

void roux_wasm_module_free(RouxWasmModule *module)
{
    if (!module)
        return;
    g_free(module->path);
    g_free(module->hash);
    g_bytes_unref(module->bytes);
    g_array_unref(module->sections);
    g_array_unref(module->signatures);
    g_array_unref(module->imports);
    g_array_unref(module->exports);
    g_free(module);
}

const RouxWasmExport *roux_wasm_find_export(const RouxWasmModule *module, const char *name)
{
    for (size_t i = 0; i < module->exports->len; i++)
        if (g_str_equal(g_array_index(module->exports, RouxWasmExport, i).shown, name))
            return &g_array_index(module->exports, RouxWasmExport, i);
    return NULL;
}

/* The first mends addresses. Each of the others, by its toolchain, runs the constructors. */
static const char *const SET_UP_NAMES[] = {"__wasm_apply_data_relocs", "_initialize",
                                           "__post_instantiate", "__wasm_call_ctors", NULL};

bool roux_wasm_is_set_up(const RouxWasmExport *export)
{
    return export && export->signature && !*export->signature->params &&
           !*export->signature->results && g_strv_contains(SET_UP_NAMES, export->shown);
}

const RouxWasmExport *roux_wasm_set_up_export(const RouxWasmModule *module, size_t order)
{
    for (size_t i = 0; SET_UP_NAMES[i]; i++) {
        const RouxWasmExport *export = roux_wasm_find_export(module, SET_UP_NAMES[i]);
        if (!roux_wasm_is_set_up(export))
            continue;
        if (order-- == 0)
            return export;
        if (i > 0)
            break;
    }
    return NULL;
}

bool roux_wasm_is_numeric(const RouxWasmSignature *signature)
{
    return strlen(signature->params) <= ROUX_WASM_MAX_PARAMS && strlen(signature->results) <= 1 &&
           !strchr(signature->params, 'r') && !strchr(signature->results, 'r');
}

bool roux_wasm_is_plain(const RouxWasmSignature *signature)
{
    return roux_wasm_is_numeric(signature) && *signature->results;
}

const char *roux_wasm_type_name(char letter)
{
    static const char letters[] = "iIfFr";
    static const char *const names[] = {"i32", "i64", "f32", "f64", "ref"};
    return names[strchr(letters, letter) - letters];
}

const char *roux_wasm_kind_name(RouxWasmKind kind)
{
    static const char *const names[] = {"function", "table", "memory", "global"};
    return names[kind];
}

static void append_types(GString *text, const char *letters)
{
    for (size_t i = 0; letters[i]; i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", roux_wasm_type_name(letters[i]));
}

char *roux_wasm_signature_text(const RouxWasmSignature *signature)
{
    GString *text = g_string_new("(");
    append_types(text, signature->params);
    g_string_append(text, *signature->results ? ") -> " : ")");
    append_types(text, signature->results);
    return g_string_free(text, false);
}

bool roux_wasm_fail_on_feature(const char *path, const char *feature, RouxError **err)
{
    roux_error_set(err, ROUX_ERROR_USAGE, "%s uses %s, which Roux does not support", path, feature);
    return roux_error_hint(err, "Build it for wasm32 without that feature.");
}
