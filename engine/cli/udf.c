#include "cli/cli.h"
#include "cli/terminal.h"
#include "udf/describe.h"
#include "udf/wasm/source.h"
#include "udf/wasm/texts.h"

static const char *how_to_declare(const json_t *export)
{
    return roux_options_text(export, "declaration",
                             roux_options_text(export, "convention", NULL)
                                 ? "any args and returns: it takes columns"
                                 : NULL);
}

static const char *whether_provided(const json_t *import)
{
    return roux_options_boolean(import, "provided", false) ? "yes" : "no";
}

static void list(const json_t *items, const char *first_heading, const char *last_heading,
                 const char *(*last_cell)(const json_t *))
{
    if (json_array_size(items) == 0) {
        printf("It has no %ss.\n", first_heading);
        return;
    }
    g_autoptr(RouxBuilder) listing =
        roux_listing_new((const char *[]){first_heading, "kind", "signature", last_heading, NULL});
    size_t i;
    const json_t *item;
    json_array_foreach (items, i, item)
        roux_listing_add(listing, (const char *[]){roux_options_text(item, "name", NULL),
                                                   roux_options_text(item, "kind", NULL),
                                                   roux_options_text(item, "signature", NULL),
                                                   last_cell(item)});
    roux_listing_print(listing);
}

static int inspect(RouxCli *cli, const char *path, bool as_json)
{
    g_autofree char *dir = g_canonicalize_filename(cli->dir ? cli->dir : ".", NULL);
    g_autoptr(RouxWasmModule) module =
        g_str_has_suffix(path, ".c")
            ? roux_wasm_compile_c(&(RouxWasmTools){NULL, &cli->monitor}, dir, path, &cli->error)
            : roux_wasm_module_read(dir, path, &cli->error);
    if (!module)
        return ROUX_EXIT_FAILED;
    g_autoptr(json_t) description = roux_wasm_describe(module);
    if (as_json) {
        roux_cli_print_json(description);
        return ROUX_EXIT_DONE;
    }
    list(json_object_get(description, "exports"), "export", "declare it with", how_to_declare);
    putchar('\n');
    list(json_object_get(description, "imports"), "import", "provided", whether_provided);
    return ROUX_EXIT_DONE;
}

static int run(RouxCli *cli)
{
    enum { INSPECT, HEADER };
    static const char *const actions[] = {"inspect", "header", NULL};
    gboolean json = false;
    int action;
    const GOptionEntry flags[] = {
        ROUX_FLAG("json", NONE, &json, "With inspect: print JSON", NULL),
        {0},
    };
    if (!roux_cli_parse(cli, flags) ||
        !roux_cli_choose(cli, "the action", cli->arguments[0], actions, &action))
        return ROUX_EXIT_USAGE;
    const char *path = cli->arguments[1];
    if ((action == INSPECT) != (path != NULL)) {
        roux_error_set(&cli->error, ROUX_ERROR_USAGE, "\"roux udf %s\" takes %s", actions[action],
                       path ? "no file" : "a .wasm or .c file");
        return ROUX_EXIT_USAGE;
    }
    if (action == INSPECT)
        return inspect(cli, path, json);
    fputs(roux_udf_header_text, stdout);
    return ROUX_EXIT_DONE;
}

const RouxCommand roux_udf_command = {
    .name = "udf",
    .usage = "inspect FILE | header",
    .summary = "List a WebAssembly module's exports and imports, or print roux_udf.h",
    .details = "FILE is a module, or C source.\n\n"
               "Examples:\n"
               "  roux udf inspect collatz.wasm\n"
               "  roux udf header > roux_udf.h",
    .min_arguments = 1,
    .max_arguments = 2,
    .run = run,
};
