#include "eventstore/intake/intake.h"

#include <string.h>

#include "base/monitor.h"
#include "base/text.h"
#include "eventstore/intake/document.h"
#include "eventstore/intake/rejects.h"
#include "eventstore/intake/rows.h"
#include "eventstore/intake/stretch.h"

#define MB ((size_t)1 << 20)
enum { STRETCH_MB = 16, MAX_THREADS = 16 };

struct RouxIntake {
    RouxEventWriter *writer; /* NULL if it gathers into these two */
    GPtrArray *blocks;
    GString *gathered_rejects;
    RouxIntakeRules rules;
    RouxMonitor *monitor;
    RouxEventRejects rejects;
    RouxIntakeCounts counts;
    char *likely_time;

    GStringChunk *names; /* of the origins */
    RouxOrigin origin;   /* counts the lines that have ended */
    bool refuses_documents;
    RouxDocumentCheck *document; /* of this origin; may be NULL */
    GString *unfinished;
    size_t n_overlong_bytes; /* of a line past the limit, which goes straight to the rejects */

    RouxStretch *filling; /* may be NULL */
    bool has_part;        /* that is for this origin */
    GQueue running, idle; /* RouxStretch; the oldest runs at the head */
    RouxPacker *packer;   /* of what is not in a stretch */
};

RouxIntake *roux_intake_new_gathering(GPtrArray *blocks, GString *rejects, RouxIntakeRules rules,
                                      RouxMonitor *monitor)
{
    RouxIntake *self = g_new(RouxIntake, 1);
    *self = (RouxIntake){.blocks = blocks,
                         .gathered_rejects = rejects,
                         .rules = rules,
                         .monitor = monitor,
                         .names = g_string_chunk_new(BUFSIZ),
                         .unfinished = g_string_new(NULL),
                         .packer = roux_packer_new(rules)};
    return self;
}

RouxIntake *roux_intake_new(RouxEventWriter *writer, const char *dir, const char *name,
                            RouxIntakeRules rules, RouxMonitor *monitor)
{
    RouxIntake *self = roux_intake_new_gathering(NULL, NULL, rules, monitor);
    self->writer = writer;
    self->rejects.path = roux_event_rejects_path(dir, name);
    return self;
}

void roux_intake_divert(RouxIntake *intake, GPtrArray *blocks)
{
    intake->blocks = blocks;
}

void roux_intake_free(RouxIntake *intake)
{
    if (!intake)
        return;
    g_queue_clear_full(&intake->running, (GDestroyNotify)roux_stretch_free);
    g_queue_clear_full(&intake->idle, (GDestroyNotify)roux_stretch_free);
    roux_stretch_free(intake->filling);
    roux_packer_free(intake->packer);
    roux_event_rejects_clear(&intake->rejects);
    g_string_chunk_free(intake->names);
    g_string_free(intake->unfinished, true);
    roux_document_check_free(intake->document);
    g_free(intake->likely_time);
    g_free(intake);
}

static const char *keep_name(RouxIntake *self, const char *name)
{
    return name ? g_string_chunk_insert_const(self->names, name) : NULL;
}

void roux_intake_begin(RouxIntake *intake, RouxOrigin origin)
{
    intake->origin =
        (RouxOrigin){keep_name(intake, origin.name), origin.n_lines_before,
                     keep_name(intake, origin.label_field), keep_name(intake, origin.label)};
    intake->has_part = false;
    g_string_truncate(intake->unfinished, 0);
    roux_packer_begin(intake->packer, intake->origin.name);
    roux_document_check_free(intake->document);
    intake->document = intake->refuses_documents ? roux_document_check_new() : NULL;
}

void roux_intake_refuse_documents(RouxIntake *intake)
{
    intake->refuses_documents = true;
}

/* Staging */

static void count(RouxIntake *self, RouxHaul *haul)
{
    RouxIntakeCounts *sum = &self->counts, more = haul->counts;
    for (guint i = 0; i < haul->complaints->len && sum->n_bad + i < ROUX_BAD_LINES_SHOWN; i++)
        roux_monitor_notice(self->monitor, "%s", (char *)haul->complaints->pdata[i]);
    *sum = (RouxIntakeCounts){sum->n_good + more.n_good,       sum->n_stored + more.n_stored,
                              sum->n_bad + more.n_bad,         sum->n_untimed + more.n_untimed,
                              sum->n_repeats + more.n_repeats, sum->n_early + more.n_early};
    if (!self->likely_time)
        self->likely_time = g_steal_pointer(&haul->likely_time);
    if (self->monitor)
        self->monitor->rows_moved += more.n_good;
}

static bool stage_block(RouxIntake *self, GBytes *block, RouxError **err)
{
    if (self->writer)
        return roux_event_writer_add(self->writer, block, err);
    g_ptr_array_add(self->blocks, g_bytes_ref(block));
    return true;
}

static bool stage_rejects(RouxIntake *self, const GString *text, RouxError **err)
{
    if (self->rejects.path)
        return roux_event_rejects_stage(&self->rejects, text->str, text->len, err);
    GString *gathered = self->gathered_rejects;
    size_t most = (size_t)ROUX_MAX_GATHERED_REJECTS_KB << 10;
    if (gathered->len >= most)
        return true;
    g_string_append_len(gathered, text->str, (gssize)MIN(text->len, most - gathered->len));
    if (gathered->len == most && gathered->str[most - 1] != '\n')
        g_string_append_c(gathered, '\n');
    return true;
}

static bool stage_haul(RouxIntake *self, RouxPacker *packer, RouxError **err)
{
    RouxHaul *haul = roux_packer_haul(packer);
    if (haul->failure)
        return roux_error_take(err, g_steal_pointer(&haul->failure));
    for (guint i = 0; i < haul->blocks->len; i++)
        if (!stage_block(self, haul->blocks->pdata[i], err))
            return false;
    if (!stage_rejects(self, haul->rejects, err))
        return false;
    count(self, haul);
    roux_haul_empty(haul);
    return roux_monitor_check(self->monitor, err);
}

static bool stage_stretches(RouxIntake *self, guint n_left_running, RouxError **err)
{
    while (self->running.length > n_left_running) {
        RouxStretch *stretch = g_queue_pop_head(&self->running);
        g_queue_push_head(&self->idle, stretch);
        roux_stretch_wait(stretch);
        if (!stage_haul(self, stretch->packer, err))
            return false;
    }
    return true;
}

/* One that is waited for at once, with no other beside it, is not worth a thread. */
static void start_stretch(RouxIntake *self, bool is_last)
{
    if (!self->filling)
        return;
    if (!is_last || self->running.length)
        roux_stretch_start(self->filling);
    g_queue_push_tail(&self->running, g_steal_pointer(&self->filling));
    self->has_part = false;
}

static bool stage_lines(RouxIntake *self, RouxError **err)
{
    start_stretch(self, true);
    return stage_stretches(self, 0, err);
}

bool roux_intake_flush(RouxIntake *intake, RouxError **err)
{
    roux_packer_seal(intake->packer);
    return stage_lines(intake, err) && stage_haul(intake, intake->packer, err);
}

/* Lines */

static RouxStretch *stretch_to_fill(RouxIntake *self)
{
    if (!self->filling)
        self->filling =
            self->idle.length ? g_queue_pop_head(&self->idle) : roux_stretch_new(self->rules);
    RouxStretchPart part = {self->origin, self->filling->text->len};
    if (!self->has_part)
        g_array_append_val(self->filling->parts, part);
    self->has_part = true;
    return self->filling;
}

bool roux_intake_check_lines(RouxIntake *intake, const char *at, const char *end, RouxError **err)
{
    return !intake->document || roux_document_check_lines(intake->document, at, end, err) ||
           roux_error_at(err, intake->origin.name, 0);
}

/* The text ends with a line end. */
static bool add_lines(RouxIntake *self, const char *at, const char *end, RouxError **err)
{
    if (!roux_intake_check_lines(self, at, end, err))
        return false;
    while (at < end) {
        RouxStretch *stretch = stretch_to_fill(self);
        const char *start = at;
        size_t n_lines = 0;
        for (; at < end && stretch->n_lines + n_lines < ROUX_BLOCK_ROWS; n_lines++)
            at = (const char *)memchr(at, '\n', (size_t)(end - at)) + 1;
        g_string_append_len(stretch->text, start, at - start);
        stretch->n_lines += n_lines;
        self->origin.n_lines_before += (int64_t)n_lines;
        if (stretch->n_lines < ROUX_BLOCK_ROWS && stretch->text->len < STRETCH_MB * MB)
            continue;
        start_stretch(self, false);
        if (!stage_stretches(self, MIN(g_get_num_processors(), MAX_THREADS), err))
            return false;
    }
    return true;
}

static bool reject_unfinished(RouxIntake *self, RouxError **err)
{
    g_autofree char *reason =
        g_strdup_printf("the line is longer than the limit of %d MB", ROUX_MAX_EVENT_MB);
    if (!stage_lines(self, err))
        return false;
    roux_packer_reject(self->packer, self->origin.n_lines_before + 1, reason, NULL, 0);
    return stage_haul(self, self->packer, err);
}

/* Takes more of the unfinished line, perhaps with its end. */
static bool continue_line(RouxIntake *self, const char *bytes, size_t length, RouxError **err)
{
    GString *line = g_string_append_len(self->unfinished, bytes, (gssize)length);
    bool has_ended = length > 0 && bytes[length - 1] == '\n';
    if (!self->n_overlong_bytes && line->len - has_ended <= ROUX_MAX_EVENT_MB * MB) {
        bool added = !has_ended || add_lines(self, line->str, line->str + line->len, err);
        g_string_truncate(line, has_ended ? 0 : line->len);
        return added;
    }
    if ((!self->n_overlong_bytes && !reject_unfinished(self, err)) ||
        !stage_rejects(self, line, err))
        return false;
    self->n_overlong_bytes = has_ended ? 0 : self->n_overlong_bytes + line->len;
    self->origin.n_lines_before += has_ended;
    g_string_truncate(line, 0);
    if (self->n_overlong_bytes <= ROUX_MAX_BAD_LINE_MB * MB)
        return true;
    roux_error_set(err, ROUX_ERROR_LIMIT, "the line has no end within the limit of %d MB",
                   ROUX_MAX_BAD_LINE_MB);
    roux_error_hint(err, "In JSON lines each event is one object, on a line of its own.");
    return roux_error_at(err, self->origin.name, (long)self->origin.n_lines_before + 1);
}

bool roux_intake_push(RouxIntake *intake, const char *bytes, size_t length, RouxError **err)
{
    for (const char *at = bytes, *end = bytes + length; at < end;) {
        /* So no line that lies wholly within it can be too long. */
        const char *stop = at + MIN((size_t)(end - at), MB);
        const char *first = memchr(at, '\n', (size_t)(stop - at));
        const char *whole = first ? first + 1 : at;
        const char *rest = first ? (const char *)memrchr(at, '\n', (size_t)(stop - at)) + 1 : at;
        if (!continue_line(intake, at, (size_t)(whole - at), err) ||
            !add_lines(intake, whole, rest, err) ||
            !continue_line(intake, rest, (size_t)(stop - rest), err))
            return false;
        at = stop;
    }
    return true;
}

RouxUnfinished roux_intake_unfinished(const RouxIntake *intake)
{
    return (RouxUnfinished){intake->unfinished->str, intake->unfinished->len,
                            intake->n_overlong_bytes > 0, intake->origin.n_lines_before};
}

/* Rows */

bool roux_intake_add_rows(RouxIntake *intake, const RouxBatch *batch, const bool *wanted,
                          bool is_traced, RouxError **err)
{
    if (!stage_lines(intake, err))
        return false;
    roux_packer_begin(intake->packer, intake->origin.name);
    roux_pack_rows(intake->packer, batch, wanted, is_traced, intake->origin.n_lines_before);
    intake->origin.n_lines_before += (int64_t)batch->n_rows;
    return stage_haul(intake, intake->packer, err);
}

bool roux_intake_reject(RouxIntake *intake, int64_t line, const char *reason, RouxDatum text,
                        RouxError **err)
{
    roux_packer_reject(intake->packer, line, reason, text.bytes, text.length);
    return stage_haul(intake, intake->packer, err);
}

/* The outcome */

RouxIntakeCounts roux_intake_counts(const RouxIntake *intake)
{
    return intake->counts;
}

bool roux_intake_keep_rejects(RouxIntake *intake, RouxError **err)
{
    return intake->n_overlong_bytes || roux_event_rejects_keep(&intake->rejects, err);
}

const char *roux_intake_rejects_path(const RouxIntake *intake)
{
    return intake->rejects.path;
}

static char *spell_time_option(const char *option, const char *field)
{
    g_autofree char *escaped = g_uri_escape_string(field, "@", true);
    return *option == '?' ? g_strconcat(option, escaped, NULL)
                          : g_strdup_printf("%s\"%s\"", option, field);
}

void roux_intake_sum_up(const RouxIntake *intake, const char *time_option)
{
    RouxIntakeCounts counts = intake->counts;
    g_autofree char *n_bad = roux_count_of(counts.n_bad, "bad line is", "bad lines are");
    g_autofree char *n_untimed = roux_count_of(counts.n_untimed, "event has", "events have");
    g_autofree char *n_repeats = roux_count_of(counts.n_repeats, "event has", "events have");
    g_autofree char *remedy =
        spell_time_option(time_option, intake->likely_time ? intake->likely_time : "FIELD");
    if (counts.n_bad && intake->rejects.path)
        roux_monitor_notice(intake->monitor, "%s left out, and kept in %s", n_bad,
                            intake->rejects.path);
    if (counts.n_untimed)
        roux_monitor_notice(intake->monitor,
                            "%s no \"time\", and got the clock's; to use another field, give %s",
                            n_untimed, remedy);
    g_autofree char *n_early = roux_count_of(counts.n_early, "event has", "events have");
    if (counts.n_early)
        roux_monitor_notice(
            intake->monitor,
            "%s an unlikely time: a number counts from 1970, and is never read as a "
            "spreadsheet's date or as YYYYMMDD or YYYYMMDDHHMMSS",
            n_early);
    if (counts.n_repeats)
        roux_monitor_notice(intake->monitor, "%s a field twice, of which the last value is kept",
                            n_repeats);
}
