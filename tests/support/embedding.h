/* Short ways to use roux/roux.h in a test. */
#ifndef ROUX_TESTS_EMBEDDING_H
#define ROUX_TESTS_EMBEDDING_H

#include "roux/roux.h"
#include "rows.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxRegistry, roux_registry_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxCancel, roux_cancel_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxFlow, roux_flow_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxReport, roux_report_free)

/* A struct of options, with its size and these members. */
#define OPTIONS(Type, ...) (&(Type){.struct_size = sizeof(Type), __VA_ARGS__})
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A new scratch folder with that flow.lua. */
const char *flow_dir(const char *lua);
/* Opens such a folder, which must succeed. */
RouxFlow *flow_of(const char *lua, const RouxRegistry *registry);

/* Builds, and expects a line for each recipe: its status, its name, and its error or reason. Each
 * may have a * for any text. */
void assert_builds(const RouxFlow *flow, const RouxBuildOptions *options, const char *expected);
/* The rows are written as for rows_from_text. */
void assert_flow_gives(const RouxFlow *flow, const char *sql, const RouxQueryOptions *options,
                       const char *expected);

#endif
