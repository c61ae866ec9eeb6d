#include "build/journal.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "build/history.h"
#include "build/secrets.h"

enum { MAX_TEXT_BYTES = 4096, MAX_SAID_BYTES = 1 << 20 };

/* Progress is noted ever more rarely, so that a build of a week takes some 2,000 lines. */
#define MIN_PROGRESS_GAP_S 0.5
#define PROGRESS_GAP_SHARE 0.005

struct RouxJournal {
    char *path;
    int fd;          /* -1 until the first line */
    bool is_spoiled; /* by a write that failed, and may have left half a line */
    int64_t start_us;
    double next_progress_s;
    size_t n_said_bytes;
};

RouxJournal *roux_journal_new(const char *state_dir, int64_t run)
{
    RouxJournal *journal = g_new(RouxJournal, 1);
    *journal = (RouxJournal){roux_history_path(state_dir, run, ROUX_RUN_JOURNAL), .fd = -1,
                             .start_us = g_get_monotonic_time()};
    return journal;
}

void roux_journal_free(RouxJournal *journal)
{
    if (!journal)
        return;
    if (journal->fd >= 0)
        close(journal->fd);
    g_free(journal->path);
    g_free(journal);
}

static double elapsed_s(const RouxJournal *journal)
{
    return round((double)(g_get_monotonic_time() - journal->start_us) / 1000) / 1000;
}

/* Gives the length of the line. Only its owner may read the file, since a recipe may print data. */
static size_t append_take(RouxJournal *journal, const char *event, json_t *members)
{
    g_autoptr(json_t) entry = json_pack("{ss sf}", "event", event, "at", elapsed_s(journal));
    json_object_update_new(entry, members);
    g_autofree char *text = json_dumps(entry, JSON_COMPACT | JSON_REAL_PRECISION(15));
    g_autofree char *line = g_strconcat(text, "\n", NULL);
    size_t length = strlen(line);
    if (journal->is_spoiled)
        return length;
    if (journal->fd < 0)
        journal->fd = open(journal->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    journal->is_spoiled = journal->fd < 0 || write(journal->fd, line, length) != (ssize_t)length;
    return length;
}

static json_t *excerpt(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *masked = roux_without_secrets(text);
    size_t length = strlen(masked);
    g_autofree char *valid = g_utf8_make_valid(masked, (gssize)MIN(length, MAX_TEXT_BYTES));
    return json_sprintf("%s%s", valid, length > MAX_TEXT_BYTES ? "…" : "");
}

void roux_journal_started(RouxJournal *journal, const RouxOutcome *outcome)
{
    if (journal)
        append_take(journal, "started",
                    json_pack("{ss so}", "recipe", roux_recipe_name(outcome->recipe), "reason",
                              excerpt(outcome->reason)));
}

void roux_journal_said(RouxJournal *journal, const RouxRecipe *recipe, RouxSay kind,
                       const char *text)
{
    if (!journal || (recipe && journal->n_said_bytes > MAX_SAID_BYTES))
        return;
    journal->n_said_bytes +=
        append_take(journal, kind == ROUX_SAY_PRINT ? "print" : "notice",
                    json_pack("{ss? so}", "recipe", recipe ? roux_recipe_name(recipe) : NULL,
                              "text", excerpt(text)));
    if (recipe && journal->n_said_bytes > MAX_SAID_BYTES)
        append_take(journal, "notice",
                    json_pack("{sn ss}", "recipe", "text",
                              "the log is full, so what recipes print from here on is left out"));
}

void roux_journal_finished(RouxJournal *journal, const RouxOutcome *outcome)
{
    bool is_idle = outcome->status == ROUX_FRESH || outcome->status == ROUX_PROTECTED;
    if (!journal || (is_idle && journal->fd < 0))
        return;
    g_autofree char *error = outcome->error ? roux_error_format(outcome->error) : NULL;
    append_take(journal, "finished",
                json_pack("{ss ss so? so}", "recipe", roux_recipe_name(outcome->recipe), "status",
                          roux_status_name(outcome->status), "rows",
                          outcome->rows[0] < 0 ? NULL : json_integer(outcome->rows[0]), "error",
                          excerpt(error)));
}

void roux_journal_progressed(RouxJournal *journal, const RouxActivity *running, size_t n_running,
                             size_t n_done, size_t n_in_all)
{
    if (!journal || journal->fd < 0 || elapsed_s(journal) < journal->next_progress_s)
        return;
    double now_s = elapsed_s(journal);
    journal->next_progress_s = now_s + MAX(MIN_PROGRESS_GAP_S, now_s * PROGRESS_GAP_SHARE);
    json_t *moved = json_object();
    for (size_t i = 0; i < n_running; i++)
        json_object_set_new(moved, roux_recipe_name(running[i].recipe),
                            json_integer(running[i].rows));
    append_take(journal, "progress",
                json_pack("{sI sI so}", "done", (json_int_t)n_done, "of", (json_int_t)n_in_all,
                          "moved", moved));
}

json_t *roux_journal_read(const char *state_dir, int64_t run, int64_t *offset)
{
    g_autofree char *path = roux_history_path(state_dir, run, ROUX_RUN_JOURNAL);
    json_t *entries = json_array();
    FILE *file = fopen(path, "re");
    if (!file)
        return entries;
    g_autofree char *line = NULL;
    size_t capacity = 0;
    ssize_t length;
    bool is_placed = fseeko(file, *offset, SEEK_SET) == 0;
    while (is_placed && (length = getline(&line, &capacity, file)) > 0 &&
           line[length - 1] == '\n') {
        g_autoptr(json_t) entry = json_loadb(line, (size_t)length, 0, NULL);
        if (json_object_get(entry, "event"))
            json_array_append(entries, entry);
        *offset += length;
    }
    fclose(file);
    return entries;
}
