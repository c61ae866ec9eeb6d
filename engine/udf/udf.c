#include "udf/udf.h"

#include <pthread.h>

#include "base/hash.h"
#include "base/suggest.h"
#include "base/type.h"
#include "base/value.h"
#include "udf/runner.h"
#include "udf/signature.h"
#include "udf/wasm/instance.h"
#include "udf/wasm/source.h"

struct RouxUdfCode {
    pthread_mutex_t mutex;
    RouxWasmModule *module;
    RouxWasmLibrary *library;
    const RouxWasmExport *export;
};

RouxUdf *roux_udf_new(const RouxUdf *declared)
{
    RouxUdf *udf = g_memdup2(declared, sizeof *declared);
    udf->code = g_new0(RouxUdfCode, 1);
    pthread_mutex_init(&udf->code->mutex, NULL);
    return udf;
}

void roux_udf_free(RouxUdf *udf)
{
    if (!udf)
        return;
    roux_wasm_library_close(udf->code->library);
    roux_wasm_module_free(udf->code->module);
    pthread_mutex_destroy(&udf->code->mutex);
    g_free(udf->code);
    g_free(udf);
}

const RouxUdf *roux_udf_find(const RouxUdf *const *udfs, const char *name, RouxError **err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (; udfs && *udfs; udfs++) {
        if (g_str_equal((*udfs)->name, name))
            return *udfs;
        g_ptr_array_add(names, (char *)(*udfs)->name);
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "there is no udf \"%s\"", name);
    if (names->len)
        roux_error_suggest(err, name, (const char *const *)names->pdata, names->len);
    roux_error_hint(err, "Declare it in flow.lua: udf \"%s\" { ... }", name);
    return NULL;
}

bool roux_udf_check_arity(const RouxUdf *udf, size_t n_args, RouxError **err)
{
    if (n_args == udf->n_args)
        return true;
    roux_error_set(err, ROUX_ERROR_USAGE, "udf \"%s\" takes %zu argument%s, not %zu", udf->name,
                   udf->n_args, udf->n_args == 1 ? "" : "s", n_args);
    if (udf->n_args == 0)
        roux_error_hint(err, "Declare their types in the udf, as in args = { \"integer\" }.");
    return false;
}

bool roux_udf_blame(const RouxUdf *udf, RouxError **err)
{
    roux_error_at(err, udf->place.file, udf->place.line);
    return roux_error_wrap(err, "udf \"%s\"", udf->name);
}

bool roux_udf_name_call(const RouxUdf *udf, const RouxValue *args, RouxError **err)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < udf->n_args; i++) {
        g_autofree char *shown = roux_value_excerpt(&args[i]);
        const char *quote = args[i].type.kind == ROUX_TEXT && !args[i].is_null ? "'" : "";
        g_string_append_printf(list, "%s%s%s%s", i ? ", " : "", quote, shown, quote);
    }
    return roux_error_wrap(err, "%s(%s)", udf->name, list->str);
}

/* These two need the lock. */

static bool load_module(const RouxUdf *udf, RouxMonitor *monitor, RouxError **err)
{
    RouxWasmTools tools = {udf->state_dir, monitor};
    if (!udf->code->module)
        udf->code->module = udf->source ? roux_wasm_compile_c(&tools, udf->dir, udf->source, err)
                                        : roux_wasm_module_read(udf->dir, udf->wasm, err);
    return udf->code->module != NULL;
}

static bool load_library(const RouxUdf *udf, RouxMonitor *monitor, RouxError **err)
{
    RouxUdfCode *code = udf->code;
    if (code->library || !load_module(udf, monitor, err))
        return code->library != NULL;
    code->export = roux_udf_match_export(udf, code->module, err);
    RouxWasmTools tools = {udf->state_dir, monitor};
    g_autoptr(RouxWasmLibrary) library =
        code->export ? roux_wasm_library_open(&tools, code->module, err) : NULL;
    g_autoptr(RouxWasmInstance) trial =
        library ? roux_wasm_instance_new(library, udf->memory_mb, udf->timeout_seconds) : NULL;
    if (trial && roux_wasm_instance_start(trial, monitor, err))
        code->library = g_steal_pointer(&library);
    return code->library != NULL;
}

bool roux_udf_prepare(const RouxUdf *udf, RouxMonitor *monitor, RouxError **err)
{
    if (udf->open_script)
        return true;
    pthread_mutex_lock(&udf->code->mutex);
    bool is_loaded = load_library(udf, monitor, err);
    pthread_mutex_unlock(&udf->code->mutex);
    return is_loaded || roux_udf_blame(udf, err);
}

char *roux_udf_hash(const RouxUdf *udf)
{
    pthread_mutex_lock(&udf->code->mutex);
    bool is_known = udf->open_script || load_module(udf, NULL, NULL);
    pthread_mutex_unlock(&udf->code->mutex);
    if (!is_known)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    /* The limits decide which rows are rejected. */
    g_string_printf(text, "%s %d %zu %.0f %s", udf->digest ? udf->digest : udf->code->module->hash,
                    udf->takes_null, udf->memory_mb, udf->timeout_seconds * 1000,
                    roux_type_name(udf->returns).text);
    for (size_t i = 0; i < udf->n_args; i++)
        g_string_append_printf(text, " %s", roux_type_name(udf->args[i]).text);
    g_string_append_printf(text, "\n%s", udf->export);
    return roux_hash(text->str, text->len);
}

RouxUdfRunner *roux_runner_open(const RouxUdf *udf, RouxMonitor *monitor, RouxError **err)
{
    const RouxUdfCode *code = udf->code;
    if (!roux_udf_prepare(udf, monitor, err))
        return NULL;
    if (udf->open_script)
        return roux_lua_runner_new(udf);
    return roux_export_takes_columns(code->module, code->export)
               ? roux_column_runner_new(udf, code->library, code->export)
               : roux_plain_runner_new(udf, code->library, code->export);
}
