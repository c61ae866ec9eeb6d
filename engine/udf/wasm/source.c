#include "udf/wasm/source.h"

#include "udf/wasm/cache.h"
#include "udf/wasm/texts.h"

#define PACKAGES "clang lld wasi-libc libclang-rt-dev-wasm32"

/* An endless loop must stay one. With the stack first, its overflow traps, and spoils no data. */
#define FLAGS                                                                                      \
    "--target=wasm32-wasi", "-O2", "-fno-finite-loops", "-mexec-model=reactor",                    \
        "-fvisibility=default", "-Werror=implicit-function-declaration", "-Werror=return-type",    \
        "-Wl,--export-dynamic,--stack-first,-z,stack-size=1048576,--strip-all"

typedef struct {
    const RouxWasmTools *tools;
    const char *dir, *path;
} Source;

static void add_text(GChecksum *sum, const char *text, size_t length)
{
    g_checksum_update(sum, (const guchar *)&length, sizeof length);
    g_checksum_update(sum, (const guchar *)text, (gssize)length);
}

static void add_file(GChecksum *sum, const char *dir, const char *path)
{
    g_autofree char *full_path = g_build_filename(g_path_is_absolute(path) ? "" : dir, path, NULL);
    g_autofree char *content = NULL;
    size_t length = 0;
    g_file_get_contents(full_path, &content, &length, NULL);
    add_text(sum, path, strlen(path));
    add_text(sum, content, length);
}

/* Names what is made of the source and `headers`, which has a path on each line or is NULL. */
static char *cache_name(const Source *source, GBytes *headers)
{
    static const char *const flags[] = {FLAGS, roux_udf_header_text};
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        add_text(sum, flags[i], strlen(flags[i]));
    add_file(sum, source->dir, source->path);
    if (!headers)
        return g_strconcat(g_checksum_get_string(sum), ".headers", NULL);
    g_autoptr(GString) list =
        g_string_new_len(g_bytes_get_data(headers, NULL), (gssize)g_bytes_get_size(headers));
    g_auto(GStrv) lines = g_strsplit(list->str, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_autofree char *path = g_strcompress(*line);
        add_file(sum, source->dir, path);
    }
    return g_strconcat(g_checksum_get_string(sum), ".wasm", NULL);
}

static GBytes *find_cached(const Source *source, const char *list_name)
{
    g_autoptr(GBytes) headers = roux_wasm_cache_get(source->tools->state_dir, list_name);
    g_autofree char *name = headers ? cache_name(source, headers) : NULL;
    return name ? roux_wasm_cache_get(source->tools->state_dir, name) : NULL;
}

static bool explain_failure(const Source *source, const char *messages, RouxError **err)
{
    g_autoptr(GRegex) pattern = g_regex_new("^(?:\\./)?(.+?):(\\d+):\\d+: (?:fatal )?error: (.*)$",
                                            G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(pattern, messages, 0, &match)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        roux_error_at(err, parts[1], strtol(parts[2], NULL, 10));
    }
    if (g_regex_match_simple("crt1-reactor|libclang_rt|\"wasm-ld[^\"]*\" doesn't exist|"
                             "'(std\\w+|string|math|bits/.*)\\.h' file not found",
                             messages, 0, 0))
        roux_error_hint(err, "Install clang's parts for WebAssembly; on Debian or Ubuntu: "
                             "apt-get install " PACKAGES);
    return roux_error_wrap(err, "%s does not compile", source->path);
}

static GBytes *compile(const Source *source, const char *list_name, RouxError **err)
{
    g_autofree char *clang = roux_find_tool("clang", PACKAGES, err);
    g_autoptr(RouxWorkshop) workshop = clang ? roux_workshop_open(source->tools, err) : NULL;
    if (!workshop || !roux_workshop_write(workshop, "roux_udf.h", roux_udf_header_text, -1, err))
        return NULL;
    g_autofree char *output = roux_workshop_path(workshop, "module.wasm");
    g_autofree char *list = roux_workshop_path(workshop, "headers");
    /* So that clang cannot take it for an option. */
    g_autofree char *input =
        g_strconcat(g_path_is_absolute(source->path) ? "" : "./", source->path, NULL);
    const char *argv[] = {
        clang,     FLAGS, "-isystem", workshop->dir, "-Xclang", "-header-include-file",
        "-Xclang", list,  "-o",       output,        "-xc",     input,
        NULL};
    if (!roux_workshop_run(workshop, source->dir, argv, err)) {
        if (roux_monitor_check(workshop->monitor, NULL))
            explain_failure(source, workshop->messages->str, err);
        return NULL;
    }
    g_autoptr(GBytes) headers = roux_workshop_read(workshop, "headers", err);
    g_autoptr(GBytes) bytes = headers ? roux_workshop_read(workshop, "module.wasm", err) : NULL;
    g_autofree char *name = bytes ? cache_name(source, headers) : NULL;
    if (name && roux_wasm_cache_put(source->tools->state_dir, name, bytes, err) &&
        roux_wasm_cache_put(source->tools->state_dir, list_name, headers, err))
        return g_steal_pointer(&bytes);
    return NULL;
}

RouxWasmModule *roux_wasm_compile_c(const RouxWasmTools *tools, const char *dir, const char *path,
                                    RouxError **err)
{
    if (!roux_wasm_check_file(dir, path, err))
        return NULL;
    Source source = {tools, dir, path};
    g_autofree char *list_name = cache_name(&source, NULL);
    g_autoptr(GBytes) bytes = find_cached(&source, list_name);
    if (!bytes)
        bytes = compile(&source, list_name, err);
    return bytes ? roux_wasm_module_decode(path, bytes, err) : NULL;
}
