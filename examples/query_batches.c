/* Prints the rows of a query over the flow in the current folder. ARGUMENT is its :arg.
 *
 *   query_batches SQL [ARGUMENT] */
#include <string.h>

#include <roux/roux.h>

#include "report.h"

static void print_batch(const RouxBatch *batch)
{
    for (size_t row = 0; row < batch->n_rows; row++) {
        for (size_t i = 0; i < batch->schema->n_fields; i++) {
            RouxValue value = roux_column_value(&batch->columns[i], row);
            char *text = roux_value_format(&value);
            printf("%s%s=%s", i ? " " : "", batch->schema->fields[i].name, text);
            free(text);
        }
        putchar('\n');
    }
}

static bool print_rows(RouxReader *rows, RouxError **err)
{
    const RouxBatch *batch;
    RouxRead read;
    while ((read = roux_reader_next(rows, &batch, err)) == ROUX_READ_BATCH)
        print_batch(batch);
    return read == ROUX_READ_END;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        fputs("usage: query_batches SQL [ARGUMENT]\n", stderr);
        return EXIT_FAILURE;
    }
    const char *argument = argc == 3 ? argv[2] : "";
    RouxParam param = {"arg", roux_value_text(argument, strlen(argument))};
    RouxQueryOptions options = {.struct_size = sizeof options, .n_params = 1, .params = &param};

    RouxError *error = NULL;
    RouxFlow *flow = roux_flow_open(".", NULL, &error);
    RouxReader *rows = flow ? roux_flow_query(flow, argv[1], &options, &error) : NULL;
    bool ok = rows && print_rows(rows, &error);

    roux_reader_close(rows);
    roux_flow_close(flow);
    return conclude(ok, error);
}
