#include "build/fingerprint.h"

#include <string.h>

#include "base/calendar.h"
#include "base/hash.h"

#define VARIABLE "variable "
#define MODULE "module "
#define UDF "udf "
#define ALL_VARIABLES "the variables"
#define DATE "the date"

/* Each is an object of names and hashes. */
struct RouxFingerprint {
    json_t *declared;
    json_t *declared_with; /* variables that flow.lua read; they only explain a change */
    json_t *read;          /* found while it ran */
    json_t *inputs;
    json_t *checked_with; /* udfs of checks that do not shape the rows; may be NULL */
    char *unwatched;
};

/* Options that change how or when a recipe runs, but not its result. */
static const char *const neutral_options[] = {"description", "tags",    "timeout",     "protected",
                                              "always",      "retries", "retry_delay", NULL};

static void set_take(json_t *parts, const char *prefix, const char *name, char *hash)
{
    g_autofree char *key = g_strconcat(prefix, name, NULL);
    json_object_set_new(parts, key, json_string(hash));
    g_free(hash);
}

static char *hash_text(const char *text)
{
    return text ? roux_hash(text, strlen(text)) : g_strdup("none");
}

static char *hash_date(int64_t now_us)
{
    GString *date = g_string_new(NULL);
    roux_date_print(date, roux_date_of(now_us));
    return g_string_free(date, false);
}

/* The options that shape a dataset, which those that only describe or name its place do not. */
static json_t *shaping_options(const RouxDataset *dataset)
{
    json_t *options = json_object();
    json_object_update(options, (json_t *)dataset->place.options);
    json_object_del(options, "description");
    json_object_del(options, "connection");
    return options;
}

RouxFingerprint *roux_fingerprint_new(const RouxRecipe *recipe)
{
    RouxFingerprint *self = g_new(RouxFingerprint, 1);
    *self =
        (RouxFingerprint){json_object(), json_object(), json_object(), json_object(), NULL, NULL};
    const RouxDeclaration *declaration = recipe->declaration;
    const char *name;
    json_t *value;
    set_take(self->declared, "the recipe's type", "", g_strdup(declaration->type->name));
    json_object_foreach (declaration->options, name, value)
        if (!g_strv_contains(neutral_options, name))
            set_take(self->declared, "option ", name, roux_hash_json(value));
    json_object_foreach (declaration->variables, name, value)
        set_take(self->declared_with, VARIABLE, name, roux_hash_json(value));
    if (recipe->script)
        set_take(self->declared, "script ", recipe->script_path, hash_text(recipe->script));
    for (size_t i = 0; i < recipe->outputs->len; i++) {
        const RouxDataset *output = recipe->outputs->pdata[i];
        g_autoptr(json_t) options = shaping_options(output);
        if (json_object_size(options))
            set_take(self->declared, "dataset ", output->name, roux_hash_json(options));
    }
    return self;
}

void roux_fingerprint_free(RouxFingerprint *self)
{
    if (!self)
        return;
    json_decref(self->declared);
    json_decref(self->declared_with);
    json_decref(self->read);
    json_decref(self->inputs);
    json_decref(self->checked_with);
    g_free(self->unwatched);
    g_free(self);
}

void roux_fingerprint_note_input(RouxFingerprint *self, const RouxDataset *input,
                                 const char *version)
{
    if (!self)
        return;
    if (!version)
        roux_fingerprint_note_unwatched(self, "input %s has no version", input->name);
    g_autoptr(json_t) state = json_pack("[o s?]", shaping_options(input), version);
    set_take(self->inputs, "input ", input->name, roux_hash_json(state));
}

void roux_fingerprint_note_variable(RouxFingerprint *self, const char *name, const json_t *value)
{
    if (self)
        set_take(self->read, name ? VARIABLE : ALL_VARIABLES, name, roux_hash_json(value));
}

void roux_fingerprint_note_module(RouxFingerprint *self, const char *path, const char *text)
{
    if (self)
        set_take(self->read, MODULE, path, hash_text(text));
}

void roux_fingerprint_note_udf(RouxFingerprint *self, const RouxUdf *udf)
{
    if (self)
        set_take(self->read, UDF, udf->name, roux_udf_hash(udf));
}

void roux_fingerprint_note_date(RouxFingerprint *self, int64_t now_us)
{
    if (self)
        set_take(self->read, DATE, "", hash_date(now_us));
}

void roux_fingerprint_note_unwatched(RouxFingerprint *self, const char *format, ...)
{
    if (!self || self->unwatched)
        return;
    va_list arguments;
    va_start(arguments, format);
    self->unwatched = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

void roux_fingerprint_note_checks(RouxFingerprint *self, const RouxFingerprint *of_checks)
{
    const char *name;
    json_t *hash;
    json_object_foreach (of_checks->read, name, hash) {
        if (!g_str_has_prefix(name, UDF))
            continue;
        if (!self->checked_with)
            self->checked_with = json_object();
        json_object_set(self->checked_with, name, hash);
    }
}

json_t *roux_fingerprint_to_json(const RouxFingerprint *self)
{
    return json_pack("{sO sO sO sO sO* ss*}", "declared", self->declared, "declared_with",
                     self->declared_with, "read", self->read, "inputs", self->inputs,
                     "checked_with", self->checked_with, "unwatched", self->unwatched);
}

/* The first name, in byte order, whose hash differs. With `in_both`, it must have one in each. */
static const char *first_difference(json_t *a, json_t *b, bool in_both)
{
    json_t *const sides[] = {a, b};
    const char *first = NULL, *name;
    json_t *hash;
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
        json_object_foreach (sides[i], name, hash) {
            const json_t *other = json_object_get(sides[1 - i], name);
            if ((other || !in_both) && !json_equal(hash, other) &&
                (!first || strcmp(name, first) < 0))
                first = name;
        }
    }
    return first;
}

static char *hash_now(const char *name, const RouxPresent *present)
{
    const json_t *variables = present->flow->variables;
    if (g_str_has_prefix(name, VARIABLE))
        return roux_hash_json(json_object_get(variables, name + strlen(VARIABLE)));
    if (g_str_has_prefix(name, MODULE)) {
        g_autofree char *text = present->read_module(present->flow, name + strlen(MODULE));
        return hash_text(text);
    }
    if (g_str_has_prefix(name, UDF)) {
        const RouxUdf *udf = roux_udf_find(roux_flow_udfs(present->flow), name + strlen(UDF), NULL);
        char *hash = udf ? present->hash_udf(udf) : NULL;
        return hash ? hash : hash_text(NULL);
    }
    return g_str_equal(name, DATE) ? hash_date(present->now_us) : roux_hash_json(variables);
}

static const char *first_changed_read(json_t *read, const RouxPresent *present)
{
    const char *name;
    json_t *hash;
    json_object_foreach (read, name, hash) {
        g_autofree char *now = hash_now(name, present);
        if (g_strcmp0(now, json_string_value(hash)) != 0)
            return name;
    }
    return NULL;
}

char *roux_fingerprint_compare(const RouxFingerprint *current, const json_t *previous,
                               const RouxPresent *present, bool of_rows)
{
    static const char *const beside_rows[] = {"option checks", "option indexes"};
    g_autoptr(json_t) declared = json_copy(current->declared);
    json_t *before = json_object_get(previous, "declared");
    for (size_t i = 0; of_rows && i < G_N_ELEMENTS(beside_rows); i++) {
        json_object_del(declared, beside_rows[i]);
        json_object_set(declared, beside_rows[i], json_object_get(before, beside_rows[i]));
    }
    const char *changed = first_difference(declared, before, false);
    const char *variable =
        first_difference(current->declared_with, json_object_get(previous, "declared_with"), true);
    if (changed && variable)
        changed = variable;
    if (!changed)
        changed = first_changed_read(json_object_get(previous, "read"), present);
    if (!changed)
        changed = first_difference(current->inputs, json_object_get(previous, "inputs"), false);
    if (!changed && !of_rows)
        changed = first_changed_read(json_object_get(previous, "checked_with"), present);
    if (changed)
        return g_strdup_printf("%s changed", changed);
    return g_strdup(json_string_value(json_object_get(previous, "unwatched")));
}

void roux_fingerprint_inherit(RouxFingerprint *self, const json_t *previous,
                              const RouxPresent *present)
{
    const char *name;
    json_t *hash;
    json_object_foreach (json_object_get(previous, "read"), name, hash)
        if (!json_object_get(self->read, name))
            set_take(self->read, name, "", hash_now(name, present));
}
