#include "eventstore/intake/stretch.h"

#include <string.h>

#include "base/bom.h"
#include "eventstore/intake/flat_line.h"

RouxStretch *roux_stretch_new(RouxIntakeRules rules)
{
    RouxStretch *self = g_new0(RouxStretch, 1);
    self->text = g_string_new(NULL);
    self->parts = g_array_new(false, false, sizeof(RouxStretchPart));
    self->packer = roux_packer_new(rules);
    self->parser = roux_json_parser_new();
    return self;
}

void roux_stretch_free(RouxStretch *stretch)
{
    if (!stretch)
        return;
    if (stretch->is_running)
        pthread_join(stretch->thread, NULL);
    g_string_free(stretch->text, true);
    g_array_unref(stretch->parts);
    roux_packer_free(stretch->packer);
    roux_json_parser_free(stretch->parser);
    g_free(stretch);
}

/* Files that were joined have a byte order mark in the middle, and one that was truncated under its
 * writer starts with NULs. */
static const char *skip_padding(const char *at, const char *end)
{
    at += roux_bom_length(at, (size_t)(end - at));
    while (at < end && (*at == '\0' || g_ascii_isspace(*at)))
        at++;
    return at;
}

static bool add_event(RouxStretch *self, const RouxOrigin *origin, const char *line, size_t length,
                      int64_t number, RouxError **fault)
{
    RouxJsonEvent *event = &self->event;
    if (!roux_flat_line_read(line, length, event) &&
        !roux_json_parser_read(self->parser, line, length, event, fault))
        return false;
    if (origin->label_field)
        event->members[event->n++] =
            (RouxMember){origin->label_field, strlen(origin->label_field),
                         roux_datum_bytes(ROUX_DATUM_TEXT, origin->label, strlen(origin->label))};
    return roux_packer_add(self->packer, event->members, event->n, number, fault);
}

static void pack_part(RouxStretch *self, const RouxOrigin *origin, const char *at, const char *end)
{
    roux_packer_begin(self->packer, origin->name);
    for (int64_t number = origin->n_lines_before + 1; at < end; number++) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        const char *start = skip_padding(at, stop);
        RouxError *fault = NULL;
        if (start < stop &&
            !add_event(self, origin, start, (size_t)(stop - start), number, &fault)) {
            roux_packer_reject(self->packer, number, fault->message, at, (size_t)(stop - at));
            roux_error_free(fault);
        }
        at = stop + 1;
    }
}

static void *pack(void *data)
{
    RouxStretch *self = data;
    const char *text = self->text->str;
    for (guint i = 0; i < self->parts->len; i++) {
        const RouxStretchPart *part = &g_array_index(self->parts, RouxStretchPart, i);
        size_t end = i + 1 < self->parts->len ? part[1].start : self->text->len;
        pack_part(self, &part->origin, text + part->start, text + end);
    }
    roux_packer_seal(self->packer);
    return NULL;
}

void roux_stretch_start(RouxStretch *stretch)
{
    stretch->is_running = pthread_create(&stretch->thread, NULL, pack, stretch) == 0;
}

void roux_stretch_wait(RouxStretch *stretch)
{
    if (stretch->is_running)
        pthread_join(stretch->thread, NULL);
    else
        pack(stretch);
    stretch->is_running = false;
    stretch->n_lines = 0;
    g_string_truncate(stretch->text, 0);
    g_array_set_size(stretch->parts, 0);
}
