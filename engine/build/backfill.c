#include "build/backfill.h"

#include "build/follow.h"

struct RouxBackfill {
    const RouxRecipe *recipe;
    RouxPeriodRange all; /* the last is open */
    RouxPeriodRange chosen;
    bool is_forced, is_limited;
    json_t *looks; /* at each followed input, by name */
    bool *fresh;   /* for each of `all` */
};

static size_t n_periods(const RouxBackfill *self)
{
    return (size_t)(self->all.last - self->all.first + 1);
}

static void mark(RouxBackfill *self, RouxPeriodRange range, bool fresh)
{
    for (int64_t period = MAX(range.first, self->all.first);
         period <= MIN(range.last, self->all.last); period++)
        self->fresh[period - self->all.first] = fresh && period < self->all.last;
}

static bool choose_range(RouxBackfill *self, const RouxBuildSettings *settings,
                         RouxMonitor *monitor, RouxError **err)
{
    const RouxPeriods *periods = &self->recipe->writing.periods;
    RouxPeriodRange from = self->all, to = self->all;
    if (self->all.first > self->all.last || n_periods(self) > ROUX_MAX_PERIODS) {
        if (self->all.first > self->all.last)
            roux_error_set(err, ROUX_ERROR_USAGE, "its first period has not begun");
        else
            roux_error_set(err, ROUX_ERROR_LIMIT, "it has %zu periods, and the most is %d",
                           n_periods(self), ROUX_MAX_PERIODS);
        roux_error_hint(err, "Check \"since\" and \"by\".");
        return roux_recipe_blame(self->recipe, "partition", err);
    }
    if ((settings->from && !roux_period_parse(periods, settings->from, &from, err)) ||
        (settings->to && !roux_period_parse(periods, settings->to, &to, err)))
        return false;
    self->chosen =
        (RouxPeriodRange){MAX(from.first, self->all.first), MIN(to.last, self->all.last)};
    if (self->chosen.first > self->chosen.last) {
        g_autofree char *first = roux_period_label(periods, self->all.first);
        g_autofree char *last = roux_period_label(periods, self->all.last);
        roux_monitor_notice(monitor, "none of its periods, %s to %s, is in the range asked for",
                            first, last);
    }
    return true;
}

static bool look_at_inputs(RouxBackfill *self, const RouxSession *base, const json_t *record,
                           RouxError **err)
{
    const json_t *before = json_object_get(json_object_get(record, "increment"), "follows");
    const char *name;
    json_t *column;
    json_object_foreach (self->recipe->writing.follows, name, column) {
        const RouxDataset *input = roux_flow_dataset(self->recipe->flow, name, NULL);
        json_t *look =
            roux_follow_look(base, self->recipe, input, json_object_get(before, name), err);
        if (!look) {
            roux_recipe_blame(self->recipe, "partition", err);
            return roux_error_wrap(err, "cannot follow \"%s\"", name);
        }
        json_object_set_new(self->looks, name, look);
    }
    return true;
}

RouxBackfill *roux_backfill_new(const RouxSession *base, const RouxRecipe *recipe,
                                const RouxBuildSettings *settings, const json_t *record,
                                RouxError **err)
{
    const RouxWriting *writing = &recipe->writing;
    RouxBackfill *self = g_new(RouxBackfill, 1);
    *self =
        (RouxBackfill){recipe,
                       {writing->first_period, roux_period_at(&writing->periods, settings->now_us)},
                       .is_forced = settings->force || settings->full_refresh,
                       .is_limited = settings->from || settings->to,
                       .looks = json_object()};
    if (choose_range(self, settings, base->monitor, err) &&
        look_at_inputs(self, base, record, err)) {
        self->fresh = g_new0(bool, n_periods(self));
        return self;
    }
    roux_backfill_free(self);
    return NULL;
}

void roux_backfill_free(RouxBackfill *self)
{
    if (!self)
        return;
    json_decref(self->looks);
    g_free(self->fresh);
    g_free(self);
}

static RouxPeriodRange range_from_json(const json_t *pair)
{
    return (RouxPeriodRange){json_integer_value(json_array_get(pair, 0)),
                             json_integer_value(json_array_get(pair, 1))};
}

static json_t *range_to_json(RouxPeriodRange range)
{
    return json_pack("[II]", (json_int_t)range.first, (json_int_t)range.last);
}

static size_t count_stale(const RouxBackfill *self, int64_t last)
{
    size_t n = 0;
    for (int64_t period = self->chosen.first; period <= MIN(self->chosen.last, last); period++)
        n += !self->fresh[period - self->all.first];
    return n;
}

/* Gives the first input that has made a chosen period stale, or NULL. */
static const char *follow_inputs(RouxBackfill *self, const json_t *before)
{
    const char *name, *culprit = NULL;
    json_t *look;
    json_object_foreach (self->looks, name, look) {
        const RouxDataset *input = roux_flow_dataset(self->recipe->flow, name, NULL);
        g_autoptr(GArray) changed = g_array_new(false, false, sizeof(int64_t));
        size_t n_before = count_stale(self, INT64_MAX);
        if (!roux_follow_compare(self->recipe, input, json_object_get(before, name), look, changed))
            mark(self, self->all, false);
        for (size_t i = 0; i < changed->len; i++)
            mark(self,
                 (RouxPeriodRange){g_array_index(changed, int64_t, i),
                                   g_array_index(changed, int64_t, i)},
                 false);
        if (!culprit && count_stale(self, INT64_MAX) > n_before)
            culprit = name;
    }
    return culprit;
}

char *roux_backfill_plan(RouxBackfill *self, const json_t *record)
{
    const json_t *state = json_object_get(record, "increment"),
                 *fresh = json_object_get(state, "fresh");
    mark(self, self->all, false);
    for (size_t i = 0; i < json_array_size(fresh); i++)
        mark(self, range_from_json(json_array_get(fresh, i)), true);
    size_t n_missing = count_stale(self, self->all.last - 1);
    const char *input = follow_inputs(self, json_object_get(state, "follows"));

    g_autoptr(json_t) chosen = range_to_json(self->chosen);
    bool resumes = json_equal(chosen, json_object_get(state, "backfill"));
    bool is_asked_for = self->is_forced || (self->is_limited && !resumes);
    if (is_asked_for)
        mark(self, self->chosen, false);
    if (count_stale(self, INT64_MAX) == 0)
        return NULL;
    if (input)
        return g_strdup_printf("input %s changed", input);
    if (n_missing)
        return g_strdup_printf("%zu period%s stale", n_missing, n_missing == 1 ? " is" : "s are");
    return g_strdup(is_asked_for ? "forced" : "its last period is open");
}

bool roux_backfill_is_whole(const RouxBackfill *self)
{
    return count_stale(self, INT64_MAX) == n_periods(self);
}

bool roux_backfill_next(const RouxBackfill *self, int64_t *period)
{
    for (int64_t next = MAX(*period + 1, self->chosen.first); next <= self->chosen.last; next++) {
        if (!self->fresh[next - self->all.first]) {
            *period = next;
            return true;
        }
    }
    return false;
}

void roux_backfill_note(RouxBackfill *self, int64_t period, json_t *state)
{
    mark(self, (RouxPeriodRange){period, period}, true);
    json_t *look, *ranges = json_array(), *follows = json_object();
    for (const bool *at = self->fresh, *end = at + n_periods(self);
         (at = memchr(at, true, (size_t)(end - at)));) {
        const bool *stale = memchr(at, false, (size_t)(end - at)); /* the open one, if no other */
        json_array_append_new(
            ranges, range_to_json((RouxPeriodRange){self->all.first + (at - self->fresh),
                                                    self->all.first + (stale - self->fresh) - 1}));
        at = stale;
    }
    const char *name;
    json_object_foreach (self->looks, name, look)
        json_object_set_new(follows, name, roux_follow_to_keep(look));
    json_object_set_new(state, "fresh", ranges);
    json_object_set_new(state, "follows", follows);
    bool is_unfinished = self->is_limited && roux_backfill_next(self, &period);
    json_object_set_new(state, "backfill",
                        is_unfinished ? range_to_json(self->chosen) : json_null());
}

void roux_backfill_undo(RouxBackfill *self, int64_t period)
{
    mark(self, (RouxPeriodRange){period, period}, false);
}
