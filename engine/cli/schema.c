#include "base/reader.h"
#include "base/type.h"
#include "cli/profile.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "profile/profile.h"

static void list_columns(const RouxSchema *schema)
{
    g_autoptr(RouxBuilder) listing = roux_listing_new((const char *[]){"column", "type", NULL});
    for (size_t i = 0; i < schema->n_fields; i++) {
        RouxTypeName type = roux_type_name(schema->fields[i].type);
        roux_listing_add(listing, (const char *[]){schema->fields[i].name, type.text});
    }
    roux_listing_print(listing);
}

static int run(RouxCli *cli)
{
    g_auto(RouxSubject) subject = {0};
    gboolean json = false, profile = false;
    const GOptionEntry flags[] = {
        ROUX_FLAG("profile", NONE, &profile, "Also describe the values in each column", NULL),
        ROUX_FLAG("json", NONE, &json, "Print the columns in JSON", NULL),
        ROUX_SUBJECT_FLAGS(subject),
        {0},
    };
    int status = roux_cli_parse(cli, flags) ? roux_subject_open(cli, &subject) : ROUX_EXIT_USAGE;
    if (status != ROUX_EXIT_DONE)
        return status;
    g_autoptr(RouxReader) rows =
        roux_reader_settle_take(roux_subject_read(&subject, 0, &cli->error), NULL, &cli->error);
    if (!rows)
        return roux_cli_failure(cli);
    g_autoptr(json_t) fields =
        profile ? roux_profile(rows, &cli->error) : roux_schema_to_json(rows->schema);
    if (!fields)
        return ROUX_EXIT_FAILED;
    if (json)
        roux_cli_print_json(fields);
    else if (profile)
        roux_print_profile(fields);
    else
        list_columns(rows->schema);
    return ROUX_EXIT_DONE;
}

const RouxCommand roux_schema_command = {
    .name = "schema",
    .usage = "DATASET|FILE",
    .summary = "Print the columns and types of a dataset or a file",
    .details = "A file needs no flow, and all of it decides the types.\n\n"
               "Examples:\n"
               "  roux schema report\n"
               "  roux schema export.csv --profile",
    .min_arguments = 1,
    .max_arguments = 1,
    .run = run,
};
