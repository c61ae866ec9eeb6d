#include "flow/declaration.h"

#include <string.h>

#include "base/text.h"
#include "roux/options.h"

RouxSourceFile *roux_source_file_new(const char *path, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\r\n", -1);
    RouxSourceFile *file = g_new(RouxSourceFile, 1);
    *file = (RouxSourceFile){g_strdup(path), g_strjoinv("\n", lines),
                             g_array_new(false, false, sizeof(size_t))};
    for (size_t at = 0; at == 0 || file->text[at - 1]; at++)
        if (at == 0 || file->text[at - 1] == '\n')
            g_array_append_val(file->line_starts, at);
    return file;
}

void roux_source_file_free(RouxSourceFile *file)
{
    g_free(file->path);
    g_free(file->text);
    g_array_unref(file->line_starts);
    g_free(file);
}

void roux_declaration_free(RouxDeclaration *declaration)
{
    g_free(declaration->name);
    json_decref(declaration->options);
    json_decref(declaration->places);
    json_decref(declaration->variables);
    g_free(declaration);
}

/* Lua keeps no positions for a table's entries, so they are looked for in the text. */
typedef struct {
    const char *start, *end;
} Extent;

static Extent extent_of(const RouxDeclaration *declaration)
{
    const RouxSourceFile *file = declaration->file;
    const size_t *starts = (const size_t *)(void *)file->line_starts->data;
    long n_lines = file->line_starts->len;
    const char *start = file->text + starts[CLAMP(declaration->line, 1, n_lines) - 1];
    bool bounded = declaration->next_line > declaration->line && declaration->next_line <= n_lines;
    return (Extent){start,
                    bounded ? file->text + starts[declaration->next_line - 1] : strchr(start, 0)};
}

static const char *find(Extent extent, const char *text)
{
    return memmem(extent.start, (size_t)(extent.end - extent.start), text, strlen(text));
}

static long option_line(const RouxDeclaration *declaration, const char *option)
{
    Extent whole = extent_of(declaration), rest = whole;
    for (const char *at; option && *option && (at = find(rest, option)); rest.start = at + 1) {
        const char *after = at + strlen(option);
        bool starts_word = at == whole.start || strchr("{,; \t\n", at[-1]);
        if (starts_word && after[strspn(after, " \t")] == '=')
            return declaration->line - 1 + roux_line_at(whole.start, (size_t)(at - whole.start));
    }
    return declaration->line;
}

bool roux_declaration_blame(const RouxDeclaration *declaration, const char *option, RouxError **err)
{
    return declaration->file &&
           roux_error_at(err, declaration->file->path, option_line(declaration, option));
}

RouxSource roux_declaration_source(const RouxDeclaration *declaration, const char *option)
{
    const RouxSourceFile *file = declaration->file;
    RouxSource source = {.text = roux_options_text(declaration->options, option, NULL)};
    if (!source.text || !file)
        return source;
    source.file = file->path;
    Extent extent = extent_of(declaration);
    const char *at = find(extent, source.text);
    if (at)
        source.line =
            declaration->line - 1 + roux_line_at(extent.start, (size_t)(at - extent.start));
    else if (!strchr(source.text, '\n'))
        source.line = option_line(declaration, option);
    else if ((at = strstr(file->text, source.text)))
        source.line = roux_line_at(file->text, (size_t)(at - file->text));
    return source;
}

static bool check_text_is_set(const char *text, RouxError **err)
{
    static const char opening[] = "{{unset ";
    const char *name = text ? strstr(text, opening) : NULL;
    if (!name)
        return true;
    name += strlen(opening);
    roux_error_set(err, ROUX_ERROR_USAGE, "environment variable %.*s is not set",
                   (int)strcspn(name, "}"), name);
    return roux_error_hint(err, "Set it, or give env() a default as its second argument.");
}

bool roux_check_env_is_set(const json_t *value, RouxError **err)
{
    const char *key;
    const json_t *item;
    json_object_foreach ((json_t *)value, key, item)
        if (!check_text_is_set(key, err) || !roux_check_env_is_set(item, err))
            return false;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!roux_check_env_is_set(json_array_get(value, i), err))
            return false;
    return check_text_is_set(json_string_value(value), err);
}
