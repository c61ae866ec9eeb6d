/* Builds the flow in the current folder, with a recipe type that counts each column's NULLs:
 *
 *   recipe.gaps "sales_gaps" { input = "sales" } */
#include <string.h>

#include <roux/roux.h>

#include "report.h"

static const RouxOptionSpec options[] = {{"input", ROUX_OPTION_TEXT, true}, {0}};

static bool declare(RouxRecipe *recipe, RouxError **err)
{
    return roux_recipe_add_inputs(recipe, "input", err);
}

static bool count_nulls(RouxReader *rows, int64_t *counts, RouxError **err)
{
    const RouxBatch *batch;
    RouxRead read;
    while ((read = roux_reader_next(rows, &batch, err)) == ROUX_READ_BATCH)
        for (size_t i = 0; i < batch->schema->n_fields; i++)
            for (size_t row = 0; row < batch->n_rows; row++)
                counts[i] += !roux_column_has_value(&batch->columns[i], row);
    return read == ROUX_READ_END;
}

static bool write_counts(RouxRun *run, const RouxSchema *input, const int64_t *counts,
                         RouxError **err)
{
    RouxSchema *schema = roux_schema_new();
    roux_schema_add(schema, "name", roux_type(ROUX_TEXT));
    roux_schema_add(schema, "n_nulls", roux_type(ROUX_INTEGER));
    RouxBuilder *builder = roux_builder_new(schema);
    bool ok = true;
    for (size_t i = 0; ok && i < input->n_fields; i++) {
        const char *name = input->fields[i].name;
        RouxValue row[] = {roux_value_text(name, strlen(name)),
                           roux_value_i64(ROUX_INTEGER, counts[i])};
        ok = roux_builder_add_row(builder, row, err);
    }
    const RouxBatch *batch = ok ? roux_builder_finish(builder, err) : NULL;
    const char *output = roux_recipe_output(roux_run_recipe(run), 0);
    ok = batch && roux_run_write_rows_take(run, output, roux_reader_of_batch(batch), err);
    roux_builder_free(builder);
    roux_schema_free(schema);
    return ok;
}

static bool find_gaps(RouxRun *run, RouxError **err)
{
    const char *input = roux_options_text(roux_recipe_options(roux_run_recipe(run)), "input", NULL);
    RouxReader *rows = roux_run_read(run, input, err);
    if (!rows)
        return false;
    int64_t *counts = calloc(rows->schema->n_fields, sizeof *counts);
    bool ok = counts
                  ? count_nulls(rows, counts, err) && write_counts(run, rows->schema, counts, err)
                  : roux_error_set(err, ROUX_ERROR_LIMIT, "out of memory");
    free(counts);
    roux_reader_close(rows);
    return ok;
}

static const RouxRecipeType gaps_recipe = {
    .struct_size = sizeof(RouxRecipeType),
    .name = "gaps",
    .options = options,
    .declare = declare,
    .run = find_gaps,
};

int main(void)
{
    RouxError *error = NULL;
    RouxRegistry *registry = roux_registry_new();
    bool ok = roux_register_recipe_type(registry, &gaps_recipe, &error) &&
              build_with(registry, ".", &error);
    roux_registry_free(registry);
    return conclude(ok, error);
}
