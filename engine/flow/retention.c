#include "flow/retention.h"

#include <math.h>
#include <string.h>

#include "base/duration.h"
#include "base/options.h"
#include "base/size.h"

static bool read_duration(const json_t *json, int64_t *us, RouxError **err)
{
    double seconds = 0;
    const char *text = json_string_value(json);
    /* Whoever writes 30 hardly means seconds, and what is dropped is gone. */
    if (!text || !text[strspn(text, G_CSET_DIGITS ". ")] ||
        !roux_duration_from_json(json, &seconds, NULL)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "the value is not a length of time with a unit");
        return roux_error_hint(err, "Give a text such as \"12h\" or \"30 days\".");
    }
    *us = (int64_t)ceil(seconds * G_USEC_PER_SEC);
    return true;
}

static bool read_retain(RouxEventPolicy *policy, json_t *option, RouxError **err)
{
    return read_duration(option, &policy->retention.retain_us, err);
}

static bool read_max_size(RouxEventPolicy *policy, json_t *option, RouxError **err)
{
    return roux_size_from_json(option, &policy->retention.max_bytes, err);
}

static bool read_thin(RouxEventPolicy *policy, json_t *option, RouxError **err)
{
    static const RouxOptionSpec specs[] = {{"after", ROUX_OPTION_SCALAR, true},
                                           {"sample", ROUX_OPTION_INTEGER, true},
                                           {"keep", ROUX_OPTION_TEXT, false},
                                           {0}};
    const char *culprit = NULL;
    if (!json_is_object(option)) {
        roux_error_set(err, ROUX_ERROR_USAGE, "it has no named options");
        return roux_error_hint(err, "Write thin = { after = \"7d\", sample = 10 }.");
    }
    if (!roux_options_check(option, specs, NULL, &culprit, err) ||
        !read_duration(json_object_get(option, "after"), &policy->retention.thin_after_us, err))
        return false;
    policy->retention.thin_rate = roux_options_integer(option, "sample", 0);
    policy->keep = roux_options_text(option, "keep", NULL);
    return policy->retention.thin_rate >= 2 ||
           roux_error_set(err, ROUX_ERROR_USAGE, "\"sample\" must be 2 or more");
}

static const struct {
    const char *name;
    bool (*read)(RouxEventPolicy *, json_t *, RouxError **);
} readers[] = {{"retain", read_retain}, {"max_size", read_max_size}, {"thin", read_thin}};

bool roux_event_policy_read(const RouxFlow *flow, const RouxDeclaration *declaration,
                            RouxEventPolicy *policy, RouxError **err)
{
    *policy = (RouxEventPolicy){0};
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        json_t *option = json_object_get(declaration->options, readers[i].name);
        if (option && !readers[i].read(policy, option, err)) {
            roux_declaration_blame(declaration, readers[i].name, err);
            return roux_error_wrap(err, "option \"%s\"", readers[i].name);
        }
    }
    if (roux_archive_option_read(flow, declaration->options, &policy->archive, err))
        return true;
    roux_declaration_blame(declaration, "archive", err);
    return roux_error_wrap(err, "option \"archive\"");
}

const RouxDeclaration *roux_event_policy_home(const RouxDataset *dataset)
{
    return dataset->producer ? dataset->producer->declaration : dataset->declaration;
}

/* NULL if it has none. */
static const char *first_option(const RouxDeclaration *declaration)
{
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (json_object_get(declaration->options, readers[i].name))
            return readers[i].name;
    return json_object_get(declaration->options, "archive") ? "archive" : NULL;
}

bool roux_dataset_has_retention(const RouxDataset *dataset)
{
    return roux_connection_holds_events(dataset->connection) &&
           first_option(roux_event_policy_home(dataset));
}

static bool check_dataset(const RouxFlow *flow, const RouxDataset *dataset, RouxError **err)
{
    const RouxDeclaration *own = dataset->declaration;
    const char *option = first_option(own);
    if (!option || own->type)
        return true;
    if (!dataset->producer)
        return roux_event_policy_read(flow, own, &(RouxEventPolicy){0}, err);
    roux_error_set(err, ROUX_ERROR_USAGE, "a recipe makes it, and so decides what it keeps");
    roux_error_hint(err, "Move \"%s\" to the recipe.", option);
    return roux_declaration_blame(own, option, err);
}

bool roux_flow_check_retention(const RouxFlow *flow, RouxError **err)
{
    for (size_t i = 0; i < flow->datasets->len; i++) {
        const RouxDataset *dataset = flow->datasets->pdata[i];
        if (!check_dataset(flow, dataset, err) ||
            !roux_archive_option_check_store(dataset, roux_event_policy_home(dataset), err))
            return roux_error_wrap(err, "dataset \"%s\"", dataset->name);
    }
    return true;
}
