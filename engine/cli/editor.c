#include "cli/editor.h"

#include <string.h>

#include "base/embed.h"

#define EMBED(name, file)                                                                          \
    extern const char(name)[];                                                                     \
    ROUX_EMBED_TEXT(name, ROUX_SOURCE_DIR "/sdk/lua/" file)

EMBED(roux_editor_settings, "luarc.json");
EMBED(roux_check_annotations, "checks.lua");
EMBED(roux_declaration_annotations, "declarations.lua");
EMBED(roux_frame_annotations, "frames.lua");
EMBED(roux_recipe_annotations, "recipes.lua");
EMBED(roux_module_annotations, "roux.lua");
EMBED(roux_sandbox_annotations, "sandbox.lua");
EMBED(roux_step_annotations, "steps.lua");

static const struct {
    const char *name, *text;
} annotations[] = {
    {"checks.lua", roux_check_annotations}, {"declarations.lua", roux_declaration_annotations},
    {"frames.lua", roux_frame_annotations}, {"recipes.lua", roux_recipe_annotations},
    {"roux.lua", roux_module_annotations},  {"sandbox.lua", roux_sandbox_annotations},
    {"steps.lua", roux_step_annotations},
};

static bool write_file(const char *dir, const char *name, const char *text, RouxError **err)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    GError *error = NULL;
    return g_file_set_contents(path, text, -1, &error) ||
           roux_error_take_glib(err, ROUX_ERROR_IO, error);
}

static bool write_annotations(const char *dir, RouxError **err)
{
    g_autofree char *folder = g_build_filename(dir, ROUX_ANNOTATIONS_DIR, NULL);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return roux_error_errno(err, "cannot make %s", folder);
    for (size_t i = 0; i < G_N_ELEMENTS(annotations); i++)
        if (!write_file(folder, annotations[i].name, annotations[i].text, err))
            return false;
    return true;
}

static bool has_own_settings(const char *dir, const char *name)
{
    g_autofree char *path = g_build_filename(dir, name, NULL);
    g_autofree char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL) && !strstr(text, ROUX_ANNOTATIONS_DIR))
        fprintf(stderr, "notice: %s is left as it is; it needs these settings:\n%s", name,
                roux_editor_settings);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool roux_editor_set_up(const char *dir, RouxError **err)
{
    if (!write_annotations(dir, err))
        return false;
    return has_own_settings(dir, ".luarc.json") || has_own_settings(dir, ".luarc.jsonc") ||
           write_file(dir, ".luarc.json", roux_editor_settings, err);
}
