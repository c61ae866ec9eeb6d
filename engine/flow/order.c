/* Dependency order, by a depth-first walk that keeps its own stack: chains can be long. */
#include "flow/internal.h"

typedef enum { UNSEEN, ON_PATH, PLACED } Mark;

typedef struct {
    RouxRecipe *recipe;
    size_t next_input;
} Visit;

/* `path` leads upstream, from `start` to a recipe that reads what `start` makes. */
static bool fail_on_cycle(const GArray *path, const RouxRecipe *start, RouxError **err)
{
    g_autoptr(GString) text = g_string_new(roux_recipe_name(start));
    const RouxRecipe *recipe = NULL;
    for (size_t i = path->len; recipe != start;) {
        recipe = g_array_index(path, Visit, --i).recipe;
        g_string_append_printf(text, " -> %s", roux_recipe_name(recipe));
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "the recipes form a cycle: %s", text->str);
    roux_error_hint(err, "A recipe cannot read its own output, even through other recipes.");
    return roux_recipe_blame(start, NULL, err);
}

static bool place(RouxRecipe *last, Mark *marks, GPtrArray *order, RouxError **err)
{
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(Visit));
    g_array_append_vals(path, &(Visit){.recipe = last}, 1);
    while (path->len) {
        Visit *visit = &g_array_index(path, Visit, path->len - 1);
        RouxRecipe *recipe = visit->recipe;
        if (visit->next_input == recipe->inputs->len) {
            marks[recipe->index] = PLACED;
            g_ptr_array_add(order, recipe);
            g_array_set_size(path, path->len - 1);
            continue;
        }
        marks[recipe->index] = ON_PATH;
        RouxRecipe *producer =
            ((RouxDataset *)recipe->inputs->pdata[visit->next_input++])->producer;
        if (!producer)
            continue;
        if (marks[producer->index] == ON_PATH)
            return fail_on_cycle(path, producer, err);
        g_ptr_array_add(producer->consumers, recipe);
        if (marks[producer->index] == UNSEEN)
            g_array_append_vals(path, &(Visit){.recipe = producer}, 1);
    }
    return true;
}

bool roux_flow_order(RouxFlow *flow, RouxError **err)
{
    g_autofree Mark *marks = g_new0(Mark, flow->recipes->len);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (size_t i = 0; i < flow->recipes->len; i++)
        if (marks[i] == UNSEEN && !place(flow->recipes->pdata[i], marks, order, err))
            return false;
    for (size_t i = 0; i < order->len; i++) {
        flow->recipes->pdata[i] = order->pdata[i];
        ((RouxRecipe *)order->pdata[i])->index = i;
    }
    return true;
}
