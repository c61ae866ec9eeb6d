/* The annotations that "roux init" writes, against the tables that check a flow.lua. Each test
 * loads a flow with a mistake, and listens in on what the program compares that mistake with. */
#include <string.h>

#include "api/builtins.h"
#include "base/monitor.h"
#include "base/options.h"
#include "base/suggest.h"
#include "flow/flow.h"
#include "support/rows.h"

#define UNKNOWN "unknown"

static const char *dir;
static char *annotations;    /* all the files, as one text */
static json_t *real_options; /* that UNKNOWN was not among: by name, [kind, required] */
static json_t *real_names;   /* likewise, as a set */

/* NOLINTBEGIN(*-reserved-identifier): the linker's --wrap gives these their names. */
__typeof__(roux_options_check) __real_roux_options_check, __wrap_roux_options_check;
__typeof__(roux_error_suggest) __real_roux_error_suggest, __wrap_roux_error_suggest;

bool __wrap_roux_options_check(json_t *options, const RouxOptionSpec *specs,
                               const RouxOptionSpec *more, const char **culprit, RouxError **err)
{
    const RouxOptionSpec *tables[] = {specs, more};
    for (size_t i = 0; json_object_get(options, UNKNOWN) && i < G_N_ELEMENTS(tables); i++)
        for (const RouxOptionSpec *spec = tables[i]; spec && spec->name; spec++)
            json_object_set_new(real_options, spec->name,
                                json_pack("[ib]", spec->kind, spec->required));
    return __real_roux_options_check(options, specs, more, culprit, err);
}

bool __wrap_roux_error_suggest(RouxError **err, const char *typed, const char *const *names,
                               size_t n)
{
    for (size_t i = 0; g_str_equal(typed, UNKNOWN) && i < n; i++)
        json_object_set_new(real_names, names[i], json_true());
    return __real_roux_error_suggest(err, typed, names, n);
}
/* NOLINTEND(*-reserved-identifier) */

G_GNUC_PRINTF(1, 2) static void load(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *mistake = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = g_strconcat("connection 'live' { url = 'events:store' }\n"
                                        "dataset 'raw' { file = 'raw.csv' }\n",
                                        mistake, NULL);
    g_autofree char *path = g_build_filename(dir, "flow.lua", NULL);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    json_object_clear(real_options);
    json_object_clear(real_names);
    g_autoptr(RouxError) error = NULL;
    roux_flow_free(roux_flow_load(&roux_builtins, dir, NULL, &(RouxMonitor){0}, &error));
}

/* Reading the annotations. */

/* An object with each match's first group as a key, and its second, if any, as the value. */
G_GNUC_PRINTF(2, 3) static json_t *find_all(const char *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *pattern = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    json_t *found = json_object();
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *key = g_match_info_fetch(match, 1), *value = g_match_info_fetch(match, 2);
        json_object_set_new(found, key, json_string(value ? value : ""));
    }
    return found;
}

/* By name, its own and its parents', each as "? TYPE" or " TYPE". */
static json_t *fields_of(const char *class)
{
    g_autoptr(json_t) classes =
        find_all(annotations, "^---@class ([\\w.]+)(.*\n(?:---@field .*\n)*)");
    const char *block = roux_options_text(classes, class, "");
    json_t *fields = find_all(block, "^---@field (?:public )?(\\w+)(\\?? (?:, |\\S)+) \\S");
    g_autoptr(json_t) parents = find_all(block, "\\G[:,] ([\\w.]+)");
    for (void *at = json_object_iter(parents); at; at = json_object_iter_next(parents, at))
        json_object_update_new(fields, fields_of(json_object_iter_key(at)));
    return fields;
}

/* The class of a function's last parameter. A declaration's second call must take the same. */
static char *class_taken_by(const char *function)
{
    g_autoptr(json_t) classes = find_all(annotations,
                                         "^---@param \\S+ (?:string\\|)?(.+)\n"
                                         "(?:---@return (?:fun\\(options: \\1\\)|roux.\\w+)\n)?"
                                         "function \\Q%s\\E\\(",
                                         function);
    if (json_object_size(classes) != 1)
        g_error("%s is not annotated as the others are", function);
    return g_strdup(json_object_iter_key(json_object_iter(classes)));
}

static char *without_aliases(const char *type)
{
    g_autoptr(json_t) aliases = find_all(annotations, "^---@alias (\\S+) ((?:, |\\S)+)");
    g_autoptr(json_t) used = find_all(type, "(roux\\.\\w+)");
    GString *text = g_string_new(type);
    for (void *at = json_object_iter(used); at; at = json_object_iter_next(used, at)) {
        const char *name = json_object_iter_key(at);
        g_string_replace(text, name, roux_options_text(aliases, name, name), 0);
    }
    return g_string_free(text, false);
}

/* Comparing. */

static void assert_same_keys(const char *what, json_t *annotated, json_t *real)
{
    for (void *at = json_object_iter(real); at; at = json_object_iter_next(real, at))
        if (!json_object_get(annotated, json_object_iter_key(at)))
            g_error("%s: sdk/lua/ lacks \"%s\", or its description", what,
                    json_object_iter_key(at));
    for (void *at = json_object_iter(annotated); at; at = json_object_iter_next(annotated, at))
        if (!json_object_get(real, json_object_iter_key(at)))
            g_error("%s: the program has no \"%s\"", what, json_object_iter_key(at));
}

static void assert_class_has_real_options(const char *class)
{
    static const char *const types_of_kind[] = {
        [ROUX_OPTION_TEXT] = " (function|(\\|?(string|\"[^\"]+\"))+)$",
        [ROUX_OPTION_INTEGER] = " integer$",
        [ROUX_OPTION_BOOLEAN] = " boolean$",
        [ROUX_OPTION_TEXTS] = " (.+)\\|\\1\\[\\]$",
        [ROUX_OPTION_LIST] = "\\[\\]$| table<integer",
        [ROUX_OPTION_TYPES] = " table<string, roux.Type>$",
        [ROUX_OPTION_SCALAR] = " (\\|?(string|number|integer|boolean|roux.Null))+$",
        [ROUX_OPTION_TABLE] = " (table<|roux\\.\\w+$)",
    };
    g_autoptr(json_t) fields = fields_of(class);
    assert_same_keys(class, fields, real_options);
    const char *name;
    json_t *spec;
    json_object_foreach (real_options, name, spec) {
        g_autofree char *type = without_aliases(roux_options_text(fields, name, NULL));
        json_int_t kind = json_integer_value(json_array_get(spec, 0));
        if (json_is_true(json_array_get(spec, 1)) == (type[0] == '?'))
            g_error("%s: only one side requires \"%s\"", class, name);
        if (!g_regex_match_simple(types_of_kind[kind], type, 0, 0))
            g_error("%s: \"%s\" is not of type%s", class, name, strchr(type, ' '));
    }
}

/* Of `recipe`, `step` or `check`, whose members the last load asked for. A call is tried with each
 * kind of item, since those are checked before the options. */
static void assert_family(const char *family, const char *before, const char *after)
{
    static const char *const items[] = {"", "'a',", "print,"};
    g_autoptr(json_t) members = find_all(annotations, "^function %s\\.(\\w+)", family);
    assert_same_keys(family, members, real_names);
    g_assert_cmpuint(json_object_size(members), >, 0);
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at)) {
        g_autofree char *function = g_strconcat(family, ".", json_object_iter_key(at), NULL);
        g_autofree char *class = class_taken_by(function);
        json_object_clear(real_options);
        for (size_t i = 0; i < G_N_ELEMENTS(items) && !json_object_size(real_options); i++)
            load("%s %s %s { %s " UNKNOWN " = 1 } %s", before, function, *before ? "" : "'x'",
                 items[i], after);
        assert_class_has_real_options(class);
    }
}

static void test_recipes(void)
{
    load("recipe." UNKNOWN " 'x' {}");
    assert_family("recipe", "", "");
}

static void test_steps(void)
{
    load("recipe.prepare 'x' { input = 'raw', steps = { step." UNKNOWN " {} } }");
    assert_family("step", "recipe.prepare 'x' { input = 'raw', steps = {", "} }");
}

static void test_checks(void)
{
    load("recipe.sync 'x' { input = 'raw', checks = { check." UNKNOWN " {} } }");
    assert_family("check", "recipe.sync 'x' { input = 'raw', checks = {", "} }");
}

static void test_other_declarations(void)
{
    static const char *const kinds[] = {"connection", "udf", "schedule", "alert", "role"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *class = class_taken_by(kinds[i]);
        load("%s 'x' { " UNKNOWN " = 1 }", kinds[i]);
        assert_class_has_real_options(class);
    }
}

static void test_other_tables(void)
{
    static const struct {
        const char *class, *before, *after;
    } tables[] = {
        {"roux.history", "history {", ""},
        {"roux.dataset.file", "dataset 'x' { file = 'x.csv',", ""},
        {"roux.dataset.table", "dataset 'x' {", ""},
        {"roux.dataset.events", "dataset 'x' { connection = 'live',", ""},
        {"roux.thin", "dataset 'x' { connection = 'live', thin = {", "}"},
        {"roux.archive", "dataset 'x' { connection = 'live', retain = '1d', archive = {", "}"},
        {"roux.partition", "recipe.sync 'x' { input = 'raw', partition = {", "}"},
        {"roux.Receivers", "schedule 'x' { cron = '@daily', on_failure = {", "}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        load("%s " UNKNOWN " = 1 } %s", tables[i].before, tables[i].after);
        assert_class_has_real_options(tables[i].class);
    }
}

static void test_choices(void)
{
    static const struct {
        const char *class, *option, *before, *after;
    } choices[] = {
        {"roux.Recipe", "write", "recipe.sync 'x' { input = 'raw',", ""},
        {"roux.partition", "by",
         "recipe.sync 'x' { input = 'raw', partition = { column = 'a', since = '2026',", "}"},
        {"roux.AnyCheck", "severity",
         "recipe.sync 'x' { input = 'raw', checks = { check.unique { 'a',", "} }"},
        {"roux.step.date_part", "part",
         "recipe.prepare 'x' { input = 'raw', steps = { step.date_part { 'a',", "} }"},
        {"roux.schedule", "catch_up", "schedule 'x' { cron = '@daily',", ""},
        {"roux.alert", "direction", "alert 'x' { query = 'SELECT :from, :to', deviation = 1,", ""},
        {"roux.role", "can", "role 'x' {", ""},
        {"roux.udf", "returns", "udf 'x' { lua = function() end,", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(choices); i++) {
        load("%s %s = '" UNKNOWN "' } %s", choices[i].before, choices[i].option, choices[i].after);
        g_autoptr(json_t) fields = fields_of(choices[i].class);
        g_autofree char *type = without_aliases(roux_options_text(fields, choices[i].option, ""));
        g_autoptr(json_t) annotated = find_all(type, "\"(\\w+)");
        g_assert_cmpuint(json_object_size(annotated), >, 0);
        assert_same_keys(choices[i].option, annotated, real_names);
    }
}

static char *read_annotations(void)
{
    const char *command[] = {"/bin/sh", "-c", "\"$ROUX\" init && cat .luals/roux/*.lua", NULL};
    char *text = NULL;
    int status = -1;
    g_spawn_sync(dir, (char **)command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &text, NULL,
                 &status, NULL);
    g_assert_cmpint(status, ==, 0);
    return text;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    dir = scratch_dir();
    annotations = read_annotations();
    real_options = json_object();
    real_names = json_object();
    g_test_add_func("/annotations/recipes", test_recipes);
    g_test_add_func("/annotations/steps", test_steps);
    g_test_add_func("/annotations/checks", test_checks);
    g_test_add_func("/annotations/other-declarations", test_other_declarations);
    g_test_add_func("/annotations/other-tables", test_other_tables);
    g_test_add_func("/annotations/choices", test_choices);
    return g_test_run();
}
