#include "connectors/events/feed.h"

#include <string.h>

#include "base/bom.h"
#include "connectors/events/piece.h"
#include "connectors/events/row_ends.h"
#include "connectors/files/settings.h"
#include "eventstore/intake/json_line.h"

struct RouxEventFeed {
    RouxIntake *intake;
    RouxMonitor *monitor;
    RouxFeedSource source;
    json_t *options; /* the source's */
    bool is_started; /* its format is known */
    GString *held;   /* until then, all; later, what follows a piece's last row */
    RouxFeedPosition position;

    RouxPiece *piece; /* NULL for plain JSON lines */
    RouxRowMarks marks;
    bool is_json;
    bool is_wide; /* its encoding has no byte that is sure to end a line, so it cannot be cut */
};

static bool has_shaping_options(json_t *options)
{
    static const char *const neutral[] = {"file",        "description", "format",
                                          "max_rejects", "file_column", NULL};
    const char *name;
    json_t *value;
    json_object_foreach (options, name, value)
        if (!g_strv_contains(neutral, name))
            return true;
    return false;
}

static bool is_wide(const char *encoding)
{
    gsize length = 1;
    g_autofree char *line_end =
        encoding ? g_convert("\n", 1, encoding, "UTF-8", NULL, &length, NULL) : NULL;
    return length != 1 || (line_end && *line_end != '\n');
}

static bool start(RouxEventFeed *self, RouxError **err)
{
    const RouxFeedSource *source = &self->source;
    g_autoptr(RouxFileSettings) settings = roux_file_settings_new(self->options, source->name, err);
    if (!settings)
        return false;
    self->is_started = true;
    roux_intake_begin(self->intake, (RouxOrigin){source->name, source->start.n_lines,
                                                 settings->file_column, source->label});
    self->is_json = settings->format == ROUX_FILE_JSON_LINES;
    if (self->is_json && !has_shaping_options(self->options))
        return true;
    self->is_wide = is_wide(settings->encoding);
    self->marks.quote = (char)(self->is_json ? 0 : settings->quote);
    self->marks.delimiter =
        (char)(settings->has_delimiter ? settings->delimiter : source->start.layout.delimiter);
    self->piece = roux_piece_new(*source, self->monitor, err);
    return self->piece != NULL;
}

/* Logs of either kind are named .txt. */
static bool is_format_told(const json_t *options, const char *name)
{
    RouxFileFormat format;
    return json_object_get(options, "format") ||
           (roux_file_format(NULL, name, &format, NULL) && !strcasestr(name, ".txt"));
}

RouxEventFeed *roux_feed_new(RouxIntake *intake, RouxFeedSource source, RouxMonitor *monitor,
                             RouxError **err)
{
    json_t *options = source.options ? json_deep_copy(source.options) : json_object();
    json_object_set_new(options, "max_rejects", json_integer(INT64_MAX));
    source.options = options;
    g_autoptr(RouxEventFeed) self = g_new(RouxEventFeed, 1);
    *self = (RouxEventFeed){
        intake, monitor, source, options, .held = g_string_new(NULL), .position = source.start};
    if (source.start.n_bytes && !source.start.layout.delimiter)
        json_object_set_new(options, "format", json_string("jsonl"));
    else if (source.start.n_bytes)
        json_object_set_new(options, "format", json_string("csv"));
    return !is_format_told(options, source.name) || start(self, err) ? g_steal_pointer(&self)
                                                                     : NULL;
}

void roux_feed_free(RouxEventFeed *feed)
{
    if (!feed)
        return;
    roux_piece_free(feed->piece);
    g_string_free(feed->held, true);
    json_decref(feed->options);
    g_free(feed);
}

static bool pass_rows(RouxEventFeed *self, RouxError **err)
{
    GString *held = self->held;
    int64_t n_lines = 0;
    size_t length =
        self->is_wide ? held->len : roux_whole_rows(held->str, held->len, self->marks, &n_lines);
    if (self->is_json && !self->is_wide &&
        !roux_intake_check_lines(self->intake, held->str, held->str + length, err))
        return false;
    if (!roux_piece_add(self->piece, held->str, length, n_lines, err))
        return false;
    if (g_string_erase(held, 0, (gssize)length)->len <= (size_t)ROUX_MAX_EVENT_MB << 20)
        return true;
    roux_error_set(err, ROUX_ERROR_LIMIT, "a row is longer than the limit of %d MB",
                   ROUX_MAX_EVENT_MB);
    return roux_error_at(err, self->source.name, 0);
}

static bool pass(RouxEventFeed *self, const char *bytes, size_t length, RouxError **err)
{
    if (self->piece) {
        g_string_append_len(self->held, bytes, (gssize)length);
        return pass_rows(self, err);
    }
    self->position.n_bytes += (int64_t)length;
    return roux_intake_push(self->intake, bytes, length, err);
}

static bool has_delimiter(const char *at, const char *end)
{
    while (at < end && !(*at && strchr(",;\t|", *at)))
        at++;
    return at < end;
}

/* NULL if it cannot be told yet. A log may start with a banner, or with half of a line. */
static const char *sense_format(const RouxEventFeed *self, bool is_all)
{
    const GString *text = self->held;
    const char *at = text->str + roux_bom_length(text->str, text->len);
    const char *end = text->str + text->len;
    while (at < end && (!*at || g_ascii_isspace(*at)))
        at++;
    if (at == end)
        return text->len < BUFSIZ ? NULL : "jsonl";
    if (*at == '{' || *at == '[' || strstr(at, "\n{"))
        return "jsonl";
    const char *line_end = strchr(at, '\n');
    if (!is_all && !(line_end && line_end + 1 < end) && text->len < BUFSIZ)
        return NULL;
    return has_delimiter(at, end) || has_shaping_options(self->options) ? "csv" : "jsonl";
}

static bool try_to_start(RouxEventFeed *self, bool is_all, RouxError **err)
{
    const char *format = sense_format(self, is_all);
    if (!format)
        return true;
    g_autoptr(GString) first = self->held;
    self->held = g_string_new(NULL);
    json_object_set_new(self->options, "format", json_string(format));
    return start(self, err) && pass(self, first->str, first->len, err);
}

bool roux_feed_push(RouxEventFeed *feed, const char *bytes, size_t length, RouxError **err)
{
    if (feed->is_started)
        return pass(feed, bytes, length, err);
    g_string_append_len(feed->held, bytes, (gssize)length);
    return try_to_start(feed, false, err);
}

bool roux_feed_flush(RouxEventFeed *feed, RouxError **err)
{
    if (feed->is_started && !feed->piece)
        feed->position.n_lines = roux_intake_unfinished(feed->intake).n_lines_before;
    return !feed->piece || feed->is_wide ||
           roux_piece_flush(feed->piece, feed->intake, &feed->position, err);
}

static bool end_piece(RouxEventFeed *self, bool is_complete, RouxError **err)
{
    if (self->is_wide && !is_complete) {
        roux_error_set(err, ROUX_ERROR_USAGE, "\"%s\" cannot be read as it grows in encoding %s",
                       self->source.name, roux_options_text(self->options, "encoding", ""));
        return roux_error_hint(err, "Save it as UTF-8, or use \"roux events ingest\".");
    }
    if (is_complete) {
        if (!roux_piece_add(self->piece, self->held->str, self->held->len, 0, err))
            return false;
        g_string_truncate(self->held, 0);
    }
    return roux_piece_flush(self->piece, self->intake, &self->position, err);
}

static bool is_whole_object(RouxUnfinished line)
{
    g_autoptr(RouxJsonParser) parser = roux_json_parser_new();
    g_autofree RouxJsonEvent *event = g_new(RouxJsonEvent, 1);
    size_t start = roux_bom_length(line.bytes, line.length);
    return roux_json_parser_read(parser, line.bytes + start, line.length - start, event, NULL);
}

bool roux_feed_end(RouxEventFeed *feed, bool is_complete, RouxError **err)
{
    if (!feed->is_started && !try_to_start(feed, is_complete, err))
        return false;
    if (feed->piece || !feed->is_started)
        return !feed->piece || end_piece(feed, is_complete, err);
    RouxUnfinished line = roux_intake_unfinished(feed->intake);
    /* The line end that is made up is not counted, since the real one may yet come. */
    feed->position.n_lines = line.n_lines_before;
    bool is_taken = line.is_rejected || (line.length && (is_complete || is_whole_object(line)));
    feed->position.n_bytes -= is_taken ? 0 : (int64_t)line.length;
    return !is_taken || roux_intake_push(feed->intake, "\n", 1, err);
}

size_t roux_feed_waiting(const RouxEventFeed *feed)
{
    bool is_plain = feed->is_started && !feed->piece;
    return is_plain ? roux_intake_unfinished(feed->intake).length : feed->held->len;
}

RouxFeedPosition roux_feed_position(const RouxEventFeed *feed)
{
    return feed->position;
}
