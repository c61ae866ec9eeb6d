/* One declaration in flow.lua, and finding its parts there for messages. */
#ifndef ROUX_FLOW_DECLARATION_H
#define ROUX_FLOW_DECLARATION_H

#include "base/base.h"
#include "roux/recipe.h"

/* flow.lua or one of its modules. */
typedef struct {
    char *path;
    char *text;          /* with line ends as Lua's long strings have them */
    GArray *line_starts; /* size_t */
} RouxSourceFile;

typedef struct {
    const char *kind; /* the global that made it: "connection", "dataset", "recipe" and so on */
    const RouxRecipeType *type; /* NULL unless it is a recipe */
    char *name;
    json_t *options;
    json_t *places;             /* for each list in `options`, where the calls in it stand */
    json_t *variables;          /* those that flow.lua read to make it, by name */
    const RouxSourceFile *file; /* NULL if Roux supplied it */
    long line, next_line;       /* the second is where the next one starts; 0: unknown */
} RouxDeclaration;

RouxSourceFile *roux_source_file_new(const char *path, const char *text);
void roux_source_file_free(RouxSourceFile *file);
void roux_declaration_free(RouxDeclaration *declaration);

/* Places an error at an option's line or, given NULL, the declaration's. Returns false. */
bool roux_declaration_blame(const RouxDeclaration *declaration, const char *option,
                            RouxError **err);
RouxSource roux_declaration_source(const RouxDeclaration *declaration, const char *option);

/* env() gives this text for a variable that is not set, so that it fails only when it is used. */
#define ROUX_UNSET_FORMAT "{{unset %s}}"
/* Fails if the value, or anything in it, came from such an env(). */
bool roux_check_env_is_set(const json_t *value, RouxError **err);

#endif
