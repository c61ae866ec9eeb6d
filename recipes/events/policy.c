#include "recipes/events/policy.h"

#include <math.h>
#include <string.h>

#include "base/duration.h"
#include "base/number.h"
#include "base/options.h"
#include "base/text.h"
#include "eventstore/query/query.h"
#include "eventstore/sql/condition.h"
#include "flow/archive.h"

#define THINNED_UNTIL "thinned_until"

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

/* Zero for a text that is no size. */
static double parse_size(const char *text)
{
    static const struct {
        const char *name;
        double bytes;
    } units[] = {{"", 1},      {"B", 1},        {"kB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
                 {"TB", 1e12}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
    size_t length = strspn(text, G_CSET_DIGITS ".");
    const char *unit = text + length + strspn(text + length, " ");
    double count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strcasecmp(unit, units[i].name) == 0 && roux_double_parse(text, length, &count))
            return count * units[i].bytes;
    return 0;
}

static bool read_max_size(RouxEventPolicy *policy, json_t *option, RouxError **err)
{
    double bytes =
        json_is_string(option) ? parse_size(json_string_value(option)) : json_number_value(option);
    if (bytes >= 1 && bytes < 0x1p62) {
        policy->retention.max_bytes = (int64_t)bytes;
        return true;
    }
    roux_error_set(err, ROUX_ERROR_USAGE, "the value is not a size");
    return roux_error_hint(err, "Give a positive number of bytes, or a text such as \"500MB\".");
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

bool roux_event_policy_read(const RouxRecipe *recipe, RouxEventPolicy *policy, RouxError **err)
{
    static const struct {
        const char *name;
        bool (*read)(RouxEventPolicy *, json_t *, RouxError **);
    } readers[] = {{"retain", read_retain}, {"max_size", read_max_size}, {"thin", read_thin}};
    *policy = (RouxEventPolicy){0};
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        json_t *option = json_object_get(roux_recipe_options(recipe), readers[i].name);
        if (option && !readers[i].read(policy, option, err)) {
            roux_recipe_blame(recipe, readers[i].name, err);
            return roux_error_wrap(err, "option \"%s\"", readers[i].name);
        }
    }
    if (roux_archive_option_read(recipe->flow, roux_recipe_options(recipe), &policy->archive, err))
        return true;
    roux_recipe_blame(recipe, "archive", err);
    return roux_error_wrap(err, "option \"archive\"");
}

const char *roux_event_policy_due(const RouxEventPolicy *policy, const RouxEventTable *table,
                                  const json_t *memo, int64_t now_us)
{
    const RouxRetention *retention = &policy->retention;
    /* Rows that others have added since may be of any age. */
    bool is_as_left = g_str_equal(table->version, roux_options_text(memo, "version", ""));
    int64_t thinned_us =
        is_as_left ? roux_options_integer(memo, THINNED_UNTIL, INT64_MIN) : INT64_MIN;
    int64_t thin_us = now_us - retention->thin_after_us;
    bool needs_thinning = false;
    for (size_t i = 0; i < table->n_blocks; i++) {
        const RouxBlockInfo *block = &table->blocks[i];
        if (retention->retain_us && block->min_time < now_us - retention->retain_us)
            return "some events have expired";
        needs_thinning |= MAX(block->min_time, thinned_us) < MIN(block->max_time + 1, thin_us);
    }
    if (retention->thin_after_us && needs_thinning)
        return "some events are due to be thinned";
    return retention->max_bytes && !is_as_left ? "it may have outgrown max_size" : NULL;
}

static bool spare(void *condition, const RouxEventTable *table, size_t block, uint8_t *spared,
                  RouxError **err)
{
    return roux_event_block_match(table, block, roux_event_condition_expr(condition), spared, err);
}

static void tell(RouxMonitor *monitor, const char *verb, int64_t n_rows, const char *why)
{
    g_autofree char *count = roux_count_of(n_rows, "event", "events");
    if (n_rows)
        roux_monitor_notice(monitor, "%s %s %s", verb, count, why);
}

bool roux_event_policy_apply(const RouxEventPolicy *policy, RouxEventWriter *writer, json_t *memo,
                             int64_t now_us, RouxMonitor *monitor, RouxError **err)
{
    RouxRetention retention = policy->retention;
    g_autoptr(RouxEventCondition) keep = NULL;
    if (policy->keep) {
        g_autoptr(RouxEventTable) table = roux_event_writer_table(writer, err);
        keep = table ? roux_event_condition_parse(policy->keep, table, NULL, now_us, monitor, err)
                     : NULL;
        if (!keep)
            return roux_error_wrap(err, "\"keep\" in option \"thin\"");
    }
    retention.now_us = now_us;
    retention.spare = keep ? spare : NULL;
    retention.data = keep;
    RouxRetained outcome;
    g_autoptr(RouxEventTable) left =
        roux_archive_retain(writer, &policy->archive, &retention, &outcome, err)
            ? roux_event_writer_table(writer, err)
            : NULL;
    if (!left)
        return false;
    const char *verb = policy->archive.table ? "archived" : "dropped";
    tell(monitor, verb, outcome.n_expired, "older than \"retain\"");
    tell(monitor, "dropped", outcome.n_thinned, "by thinning");
    tell(monitor, verb, outcome.n_evicted, "to stay within \"max_size\"");
    json_object_set_new(memo, THINNED_UNTIL, json_integer(now_us - retention.thin_after_us));
    json_object_set_new(memo, "version", json_string(left->version));
    return true;
}
