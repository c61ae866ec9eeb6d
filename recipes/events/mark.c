#include "recipes/events/mark.h"

#include <string.h>
#include <xxhash.h>

static void mark_free(RouxMark *mark)
{
    g_free(mark->name);
    g_free(mark->origin);
    g_free(mark);
}

/* A flat list, as there may be thousands. Its order is part of the ledger's format. */
json_t *roux_mark_to_json(const RouxMark *mark)
{
    const RouxLogStamp *stamp = &mark->stamp;
    const RouxFeedPosition *at = &mark->position;
    const int64_t numbers[] = {stamp->inode,
                               stamp->born_ns,
                               stamp->size,
                               stamp->changed_ns,
                               at->n_bytes,
                               at->n_lines,
                               at->n_head_bytes,
                               at->layout.delimiter,
                               at->layout.n_title_lines,
                               at->layout.n_head_lines,
                               mark->head_hash,
                               mark->tail_hash,
                               mark->last_line_hash,
                               mark->is_copy,
                               mark->is_gone,
                               mark->is_waiting};
    json_t *list = json_pack("[ss]", mark->name, mark->origin);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_array_append_new(list, json_integer(numbers[i]));
    return list;
}

static RouxMark *mark_from_json(const json_t *list)
{
    int64_t n[16];
    for (size_t i = 0; i < G_N_ELEMENTS(n); i++)
        n[i] = json_integer_value(json_array_get(list, i + 2));
    RouxMark *mark = g_new(RouxMark, 1);
    *mark = (RouxMark){.name = g_strdup(json_string_value(json_array_get(list, 0))),
                       .origin = g_strdup(json_string_value(json_array_get(list, 1))),
                       .stamp = {n[0], n[1], n[2], n[3]},
                       .position = {n[4], n[5], n[6], {-1, 0, (char)n[7], n[8], n[9]}},
                       .head_hash = n[10],
                       .tail_hash = n[11],
                       .last_line_hash = n[12],
                       .is_copy = n[13],
                       .is_gone = n[14],
                       .is_waiting = n[15]};
    return mark;
}

GPtrArray *roux_marks_from_json(const json_t *list)
{
    GPtrArray *marks = g_ptr_array_new_with_free_func((GDestroyNotify)mark_free);
    for (size_t i = 0; i < json_array_size(list); i++)
        g_ptr_array_add(marks, mark_from_json(json_array_get(list, i)));
    return marks;
}

int64_t roux_window_hash(const char *bytes, size_t length)
{
    return (int64_t)XXH3_64bits(bytes, length);
}

void roux_mark_set_tail(RouxMark *mark, const char *bytes, size_t length)
{
    size_t n = MIN(length, ROUX_WINDOW_BYTES);
    const char *window = bytes + length - n;
    mark->tail_hash = roux_window_hash(window, n);
    n -= n > 0 && window[n - 1] == '\n';
    const char *line_end = memrchr(window, '\n', n), *line = line_end ? line_end + 1 : window;
    mark->last_line_hash = roux_window_hash(line, (size_t)(window + n - line));
}
