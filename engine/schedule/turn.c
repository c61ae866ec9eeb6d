#include "schedule/turn.h"

#include <inttypes.h>

#include "schedule/claim.h"
#include "schedule/due.h"
#include "schedule/inputs.h"
#include "schedule/log.h"
#include "schedule/notify.h"
#include "schedule/state.h"

static void say(const RouxTurn *turn, const char *format, ...) ROUX_PRINTF(2);
static void say(const RouxTurn *turn, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    turn->settings->log(turn->settings->data, turn->schedule->name, false, text);
}

static bool save(const RouxTurn *turn, json_t *state, RouxError **err)
{
    return roux_state_write(turn->settings->dir, turn->schedule->name, "json", state, err);
}

/* Leaves a cue for each schedule that comes after this one, in place of any that it has not taken.
 */
static bool cue_followers(const RouxTurn *turn, const json_t *claim, const json_t *report,
                          RouxError **err)
{
    g_autoptr(json_t) cue = json_pack("{ss ss sI}", "leader", turn->schedule->name, "clock",
                                      roux_options_text(claim, "clock", ""), "run",
                                      (json_int_t)roux_options_integer(report, "run", 0));
    for (size_t i = 0; i < turn->schedules->len; i++) {
        const RouxSchedule *other = turn->schedules->pdata[i];
        if (roux_schedule_follows(other, turn->schedule->name) &&
            !roux_state_write(turn->settings->dir, other->name, "cue", cue, err))
            return false;
    }
    return true;
}

/* Sets `*clock` to that of the run that this one follows, if there is a new one. */
static bool take_cue(const RouxTurn *turn, json_t *state, GPtrArray *causes, const char **clock,
                     RouxError **err)
{
    g_autoptr(json_t) cue = roux_state_read(turn->settings->dir, turn->schedule->name, "cue", err);
    const char *leader = roux_options_text(cue, "leader", "");
    if (roux_schedule_follows(turn->schedule, leader) &&
        !json_equal(cue, json_object_get(state, "cue"))) {
        json_object_set(state, "cue", cue);
        g_ptr_array_add(causes, g_strconcat("after ", leader, NULL));
        *clock = roux_options_text(cue, "clock", NULL);
    }
    return cue != NULL;
}

/* Each receiver is tried once. */
static void tell_of_failure(const RouxTurn *turn, const json_t *report)
{
    const RouxSchedule *schedule = turn->schedule;
    for (size_t i = 0; roux_receiver_kinds[i]; i++) {
        RouxReceiver receiver = {schedule->name, schedule->options, "on_failure",
                                 roux_receiver_kinds[i]};
        g_autoptr(RouxError) error = NULL;
        if (roux_receiver_exists(receiver) &&
            !roux_notify(turn->settings, receiver, report, &error))
            roux_log_error(turn->settings, schedule->name, error);
    }
}

static bool conclude_take(const RouxTurn *turn, json_t *state, json_t *given,
                          RouxTurnResult *result, RouxError **err)
{
    g_autoptr(json_t) report = given;
    const char *status = roux_options_text(report, "status", "");
    const char *cause = roux_options_text(report, "error", NULL);
    int64_t run = roux_options_integer(report, "run", 0);
    bool succeeded = g_str_equal(status, "ok");
    *result = succeeded ? ROUX_TURN_SUCCEEDED : ROUX_TURN_FAILED;
    if (succeeded && !cue_followers(turn, json_object_get(state, "claim"), report, err))
        return false;
    json_object_del(state, "claim");
    json_object_set_new(state, "last",
                        json_pack("{sI ss}", "run", (json_int_t)run, "status", status));
    if (!save(turn, state, err))
        return false;
    say(turn, "run %" PRId64 " %s%s%s", run, status, cause ? ": " : "", cause ? cause : "");
    json_object_set_new(report, "schedule", json_string(turn->schedule->name));
    if (!succeeded)
        tell_of_failure(turn, report);
    return true;
}

static char *name_trigger(const RouxSchedule *schedule, const GPtrArray *causes)
{
    GString *trigger = g_string_new(NULL);
    g_string_printf(trigger, "schedule %s", schedule->name);
    for (size_t i = 0; i < causes->len; i++)
        g_string_append_printf(trigger, "%s%s%s", i ? ", " : " (", (char *)causes->pdata[i],
                               i + 1 == causes->len ? ")" : "");
    return g_string_free(trigger, false);
}

/* Triggers that come together make one run. One that is in trouble does not hold up the others. */
static json_t *claim_what_is_due(const RouxTurn *turn, RouxDue due, json_t *state, RouxError **err)
{
    const RouxSchedule *schedule = turn->schedule;
    g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(g_free);
    if (due.is_late)
        g_ptr_array_add(causes, g_strdup("catch-up"));
    const char *leader_clock = NULL;
    if (take_cue(turn, state, causes, &leader_clock, err) && turn->polls && !turn->flow_error &&
        roux_options_item(schedule->options, "on_change", 0))
        roux_inputs_take_changes(turn->settings, schedule, turn->now_us, state, causes, err);
    bool by_cron = due.firing_us != ROUX_NEVER;
    if (!by_cron && causes->len == 0)
        return NULL;
    g_autoptr(json_t) clock = roux_instant_to_json(by_cron ? due.firing_us : turn->now_us);
    g_autofree char *trigger = name_trigger(schedule, causes);
    return roux_claim_new(turn->settings->dir, trigger,
                          by_cron || !leader_clock ? json_string_value(clock) : leader_clock);
}

static void announce(const RouxTurn *turn, RouxDue due)
{
    int64_t next_us = roux_schedule_next(turn->schedule, due.settled_us);
    if (next_us == ROUX_NEVER) {
        say(turn, "waiting for its trigger");
        return;
    }
    g_autoptr(json_t) next = roux_instant_to_json(next_us);
    say(turn, "next at %s%s", json_string_value(next),
        due.settled_us > turn->now_us
            ? ", as it has seen a later clock; remove .roux/schedules to start afresh"
            : "");
}

static bool run(const RouxTurn *turn, json_t *state, RouxTurnResult *result, RouxError **err)
{
    const json_t *claim = json_object_get(state, "claim");
    say(turn, "starting %s, as of %s", roux_options_text(claim, "trigger", ""),
        roux_options_text(claim, "clock", ""));
    json_t *report = turn->flow_error ? roux_claim_fail(claim, turn->settings, turn->flow_error)
                                      : roux_claim_build(claim, turn->settings, turn->schedule);
    return conclude_take(turn, state, report, result, err);
}

static bool take_locked(const RouxTurn *turn, RouxTurnResult *result, RouxError **err)
{
    g_autoptr(json_t) state =
        roux_state_read(turn->settings->dir, turn->schedule->name, "json", err);
    if (!state)
        return false;
    const json_t *orphan = json_object_get(state, "claim");
    if (orphan)
        return conclude_take(turn, state, roux_claim_recover(orphan, turn->settings), result, err);

    g_autoptr(json_t) before = json_deep_copy(state);
    g_autoptr(RouxError) trouble = NULL;
    RouxDue due = roux_due_take(turn->schedule, state, turn->now_us);
    json_t *claim = claim_what_is_due(turn, due, state, &trouble);
    if (claim)
        json_object_set_new(state, "claim", claim);
    if (*turn->settings->interrupted)
        return true; /* what is due stays so */
    if (!json_equal(state, before) && !save(turn, state, err))
        return false;
    if (due.n_skipped)
        say(turn, "skipping %" PRId64 " missed firing%s", due.n_skipped,
            due.n_skipped == 1 ? "" : "s");
    if (!claim && turn->announces)
        announce(turn, due);
    if (claim && !run(turn, state, result, err))
        return false;
    return !trouble || roux_error_take(err, g_steal_pointer(&trouble));
}

bool roux_turn_take(const RouxTurn *turn, RouxTurnResult *result, RouxError **err)
{
    int lock;
    *result = ROUX_TURN_IDLE;
    if (!roux_state_try_lock(turn->settings->dir, turn->schedule->name, &lock, err))
        return false;
    if (lock < 0) {
        *result = ROUX_TURN_LOCKED;
        if (turn->announces)
            say(turn, "another scheduler is busy with it");
        return true;
    }
    bool taken = take_locked(turn, result, err);
    roux_state_unlock(lock);
    return taken;
}

int64_t roux_turn_next(const char *dir, const RouxSchedule *schedule, int64_t now_us)
{
    g_autoptr(json_t) state = roux_state_read(dir, schedule->name, "json", NULL);
    int64_t settled_us = roux_options_integer(state, "settled_us", now_us);
    return roux_schedule_next(schedule, MAX(settled_us, now_us));
}

json_t *roux_turn_last_run(const char *dir, const char *schedule)
{
    g_autoptr(json_t) state = roux_state_read(dir, schedule, "json", NULL);
    return json_incref(json_object_get(state, "last"));
}
