#include "cli/selection.h"
#include "cli/terminal.h"
#include "flow/describe.h"

/* Only names and recipe types are drawn, and neither can hold a character that needs escaping. */
typedef struct {
    const char *opening, *closing;
    void (*node)(const char *name, bool is_source);
    void (*edge)(const char *from, const char *type, const char *to);
} Notation;

static void dot_node(const char *name, bool is_source)
{
    printf("  \"%s\" [shape=%s];\n", name, is_source ? "cylinder" : "box");
}

static void dot_edge(const char *from, const char *type, const char *to)
{
    printf("  \"%s\" -> \"%s\" [label=\"%s\"];\n", from, to, type);
}

/* The prefix keeps a name such as "end" from being read as a keyword. */
static void mermaid_node(const char *name, bool is_source)
{
    printf("  d_%s[%s\"%s\"%s]\n", name, is_source ? "(" : "", name, is_source ? ")" : "");
}

static void mermaid_edge(const char *from, const char *type, const char *to)
{
    printf("  d_%s -->|%s| d_%s\n", from, type, to);
}

static void draw(const json_t *graph, const Notation *notation)
{
    size_t i;
    const json_t *item;
    fputs(notation->opening, stdout);
    json_array_foreach (json_object_get(graph, "datasets"), i, item)
        notation->node(roux_options_text(item, "name", ""),
                       !roux_options_text(item, "recipe", NULL));
    json_array_foreach (json_object_get(graph, "recipes"), i, item) {
        const char *from, *to;
        for (size_t j = 0; (to = roux_options_item(item, "outputs", j)); j++)
            for (size_t k = 0; (from = roux_options_item(item, "inputs", k)); k++)
                notation->edge(from, roux_options_text(item, "type", ""), to);
    }
    fputs(notation->closing, stdout);
}

static char *join(const json_t *recipe, const char *list)
{
    GString *text = g_string_new(NULL);
    const char *name;
    for (size_t i = 0; (name = roux_options_item(recipe, list, i)); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", name);
    return g_string_free(text, false);
}

static void list(const json_t *graph)
{
    g_autoptr(RouxBuilder) listing =
        roux_listing_new((const char *[]){"dataset", "made by", "from", NULL});
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(graph, "datasets"), i, item) {
        const char *file = roux_options_text(item, "file", NULL);
        g_autofree char *place =
            file ? g_strconcat("file ", file, NULL)
                 : g_strdup_printf("table %s on %s", roux_options_text(item, "table", ""),
                                   roux_options_text(item, "connection", ""));
        if (!roux_options_text(item, "recipe", NULL))
            roux_listing_add(
                listing, (const char *[]){roux_options_text(item, "name", ""), "(source)", place});
    }
    json_array_foreach (json_object_get(graph, "recipes"), i, item) {
        g_autofree char *outputs = join(item, "outputs");
        g_autofree char *inputs = join(item, "inputs");
        const char *name = roux_options_text(item, "name", "");
        g_autofree char *maker = g_strjoin(" ", roux_options_text(item, "type", ""),
                                           g_str_equal(name, outputs) ? NULL : name, NULL);
        roux_listing_add(listing, (const char *[]){outputs, maker, inputs});
    }
    roux_listing_print(listing);
}

static int run(RouxCli *cli)
{
    enum { TEXT, DOT, MERMAID, JSON };
    static const char *const formats[] = {"text", "dot", "mermaid", "json", NULL};
    static const Notation dot = {"digraph flow {\n  rankdir=LR;\n", "}\n", dot_node, dot_edge};
    static const Notation mermaid = {"flowchart LR\n", "", mermaid_node, mermaid_edge};
    g_auto(RouxSelectionFlags) chosen = {0};
    g_autofree char *format_name = NULL;
    gboolean json = false;
    int format;
    const GOptionEntry flags[] = {
        ROUX_SELECTION_FLAGS(chosen),
        ROUX_FLAG("format", FILENAME, &format_name, "text (the default), dot or mermaid", "FORMAT"),
        ROUX_FLAG("json", NONE, &json, "Print the datasets, recipes and schedules in JSON", NULL),
        {0},
    };
    if (!roux_cli_parse(cli, flags) ||
        !roux_cli_choose(cli, "--format", format_name, formats, &format))
        return ROUX_EXIT_USAGE;
    g_autoptr(RouxFlow) flow = roux_cli_load_flow(cli);
    RouxSelection selection = roux_cli_selection(cli, &chosen);
    g_autofree RouxChoice *choices = flow ? roux_flow_select(flow, &selection, &cli->error) : NULL;
    if (!choices)
        return ROUX_EXIT_USAGE;
    g_autoptr(json_t) graph = roux_flow_describe(flow, choices);
    if (json || format == JSON)
        roux_cli_print_json(graph);
    else if (format == TEXT)
        list(graph);
    else
        draw(graph, format == DOT ? &dot : &mermaid);
    return ROUX_EXIT_DONE;
}

const RouxCommand roux_graph_command = {
    .name = "graph",
    .usage = "[TARGET...]",
    .summary = "Show what is made from what",
    .details = "It touches no database.\n\n"
               "Examples:\n"
               "  roux graph\n"
               "  roux graph --format dot | dot -Tsvg > flow.svg\n"
               "  roux graph report --format mermaid",
    .max_arguments = INT_MAX,
    .run = run,
};
