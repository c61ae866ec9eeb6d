#include "udf/wasm/library.h"

#include <dlfcn.h>
#include <sys/utsname.h>

#include "base/hash.h"
#include "base/mutex.h"
#include "udf/wasm/cache.h"
#include "udf/wasm/glue.h"
#include "udf/wasm/host.h"
#include "udf/wasm/imports.h"
#include "udf/wasm/rename.h"
#include "udf/wasm/texts.h"

/* Recursion must use up the stack, and arithmetic be WebAssembly's. No frame may be so large as to
 * step over the margin that guard.c leaves. */
#define CC_FLAGS                                                                                   \
    "-O2", "-shared", "-fPIC", "-fvisibility=hidden", "-fno-optimize-sibling-calls",               \
        "-frounding-math", "-fsignaling-nans", "-ffp-contract=off", "-fno-math-errno",             \
        "-Werror=frame-larger-than=65536"

/* Each is allowed on top of those before it, until the module passes. */
static const struct {
    const char *flag, *name;
} FEATURES[] = {
    {"--disable-simd", NULL},
    {NULL, "SIMD"},
    {"--enable-relaxed-simd", "relaxed SIMD"},
    {"--enable-tail-call", "tail calls"},
    {"--enable-exceptions", "exceptions"},
    {"--enable-threads", "threads"},
    {"--enable-extended-const", "extended constant expressions"},
    {"--enable-function-references", "typed references"},
    {"--enable-gc", "garbage collection"},
    {"--enable-all", "a feature from beyond WebAssembly 2.0"},
};

static const char *find_feature(RouxWorkshop *workshop, const char *validator)
{
    const char *argv[G_N_ELEMENTS(FEATURES) + 2] = {validator, "module.wasm"};
    for (size_t i = 1, n = 2; i < G_N_ELEMENTS(FEATURES); i++) {
        if (FEATURES[i].flag)
            argv[n++] = FEATURES[i].flag;
        if (roux_workshop_run(workshop, NULL, argv, NULL))
            return FEATURES[i].name;
    }
    return NULL;
}

/* Older releases of wasm2c die without a word on what they cannot translate. */
static bool validate(RouxWorkshop *workshop, const char *path, RouxError **err)
{
    g_autofree char *validator = roux_find_tool("wasm-validate", "wabt", err);
    const char *argv[] = {validator, FEATURES[0].flag, "module.wasm", NULL};
    g_autoptr(RouxError) error = NULL;
    if (!validator || roux_workshop_run(workshop, NULL, argv, &error))
        return validator != NULL;
    const char *feature = find_feature(workshop, validator);
    if (feature)
        return roux_wasm_fail_on_feature(path, feature, err);
    if (!roux_monitor_check(workshop->monitor, err))
        return false;
    roux_error_hint(&error, "Build it again, or copy it again as a binary file.");
    roux_error_wrap(&error, "%s is not a valid module", path);
    return roux_error_take(err, g_steal_pointer(&error));
}

/* wabt's headers are installed beside its programs. */
static char *include_dir(const char *wasm2c)
{
    g_autofree char *real_path = realpath(wasm2c, NULL);
    return g_canonicalize_filename("../../include", real_path ? real_path : wasm2c);
}

static bool translate(RouxWorkshop *workshop, const RouxWasmModule *module, const char *wasm2c,
                      RouxError **err)
{
    g_autoptr(GByteArray) renamed = roux_wasm_rename(module);
    const char *argv[] = {wasm2c, "module.wasm", "-n", "m", "-o", "module.c", NULL};
    return roux_workshop_write(workshop, "module.wasm", renamed->data, renamed->len, err) &&
           validate(workshop, module->path, err) && roux_workshop_run(workshop, NULL, argv, err);
}

static GBytes *compile(const RouxWasmTools *tools, const RouxWasmModule *module, const char *glue,
                       RouxError **err)
{
    g_autofree char *wasm2c = roux_find_tool("wasm2c", "wabt", err);
    g_autofree char *cc = wasm2c ? roux_find_tool("cc", "gcc libc6-dev", err) : NULL;
    g_autoptr(RouxWorkshop) workshop = cc ? roux_workshop_open(tools, err) : NULL;
    if (!workshop || !translate(workshop, module, wasm2c, err))
        return NULL;
    g_autoptr(GBytes) header = roux_workshop_read(workshop, "module.h", err);
    if (!header)
        return NULL;
    bool is_old = g_strstr_len(g_bytes_get_data(header, NULL), (gssize)g_bytes_get_size(header),
                               "Z_m_instance_t");
    g_autofree char *includes = include_dir(wasm2c);
    const char *argv[] = {cc,   CC_FLAGS,    is_old ? "-DROUX_WABT_1_0_32" : "-UROUX_WABT_1_0_32",
                          "-I", includes,    "glue.c",
                          "-o", "module.so", "-lm",
                          NULL};
    if (roux_workshop_write(workshop, "abi.h", roux_guest_abi_text, -1, err) &&
        roux_workshop_write(workshop, "runtime.h", roux_guest_runtime_text, -1, err) &&
        roux_workshop_write(workshop, "glue.c", glue, -1, err) &&
        roux_workshop_run(workshop, NULL, argv, err))
        return roux_workshop_read(workshop, "module.so", err);
    roux_error_hint(err, "Roux needs wabt 1.0.32 or later, with its headers, and a C compiler.");
    return NULL;
}

/* The module's hash, then one of all else that goes into its code. */
static char *cache_name(const RouxWasmModule *module, const char *glue)
{
    struct utsname system = {0};
    uname(&system);
    g_autofree char *rest = g_strjoin("\n", ROUX_VERSION, system.machine, CC_FLAGS,
                                      roux_guest_abi_text, roux_guest_runtime_text, glue, NULL);
    g_autofree char *hash = roux_hash(rest, strlen(rest));
    return g_strdup_printf("%s-%.16s.so", module->hash, hash);
}

static RouxWasmLibrary *load(const RouxWasmModule *module, const char *path, RouxError **err)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const RouxGuestCode *code = handle ? dlsym(handle, G_STRINGIFY(ROUX_GUEST_SYMBOL)) : NULL;
    if (!code) {
        roux_error_set(err, ROUX_ERROR_IO, "cannot load its compiled code: %s", dlerror());
        roux_error_hint(err, "Remove that file, and see that programs may run from its folder.");
        return NULL;
    }
    pthread_mutex_lock(&mutex);
    code->load(&roux_wasm_host);
    pthread_mutex_unlock(&mutex);
    return g_memdup2(&(RouxWasmLibrary){module, code, handle}, sizeof(RouxWasmLibrary));
}

RouxWasmLibrary *roux_wasm_library_open(const RouxWasmTools *tools, const RouxWasmModule *module,
                                        RouxError **err)
{
    if (!roux_wasm_check_imports(module, err))
        return NULL;
    g_autofree char *glue = roux_wasm_glue(module);
    g_autofree char *name = cache_name(module, glue);
    g_autoptr(GBytes) code = roux_wasm_cache_get(tools->state_dir, name);
    if (!code && (!(code = compile(tools, module, glue, err)) ||
                  !roux_wasm_cache_put(tools->state_dir, name, code, err)))
        return NULL;
    g_autofree char *path = roux_wasm_cache_path(tools->state_dir, name);
    return load(module, path, err);
}

void roux_wasm_library_close(RouxWasmLibrary *library)
{
    if (library)
        dlclose(library->handle);
    g_free(library);
}

RouxWasmLoop roux_wasm_library_loop(const RouxWasmLibrary *library, const RouxWasmExport *export)
{
    const RouxWasmExport *first = &g_array_index(library->module->exports, RouxWasmExport, 0);
    return library->code->loops[export - first];
}
