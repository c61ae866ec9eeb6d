#include "notebook/fence.h"

RouxFence roux_fence_read(const char *line)
{
    size_t n_lead = strcspn(line, "`~");
    size_t n_marks = strspn(line + n_lead, line[n_lead] == '`' ? "`" : "~");
    GString *indent = g_string_new(NULL);
    for (size_t i = 0; i < n_lead; i++) {
        g_string_append_c(indent, strchr(">\t", line[i]) ? line[i] : ' ');
        if (line[i] == '>' && !strchr(" \t", line[i + 1])) /* a quote would take the text's own */
            g_string_append_c(indent, ' ');
    }
    return (RouxFence){g_strndup(line, n_lead), g_string_free(indent, false),
                       g_strndup(line + n_lead, n_marks), g_string_new(line + n_lead + n_marks)};
}

void roux_fence_clear(RouxFence *self)
{
    g_free(self->lead);
    g_free(self->indent);
    g_free(self->marks);
    g_string_free(self->words, true);
}

void roux_fence_unindent(RouxFence *self)
{
    *self->lead = *self->indent = '\0';
}

void roux_fence_fit(RouxFence *self, const char *text)
{
    const char mark[] = {*self->marks, '\0'};
    size_t length = strlen(self->marks);
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, " \t\n");
        length = MAX(length, strspn(line, mark) + 1);
    }
    g_free(self->marks);
    self->marks = g_strnfill(length, *mark);
}

/* Replaces the pattern's first group. */
static void replace(GString *words, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start, end;
    if (g_regex_match(regex, words->str, 0, &match) &&
        g_match_info_fetch_pos(match, 1, &start, &end))
        g_string_insert(g_string_erase(words, start, end - start), start, replacement);
}

/* A NULL value removes it. */
static void set_option(GString *words, const char *name, const char *value, bool is_there)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern =
        g_strdup_printf(value ? "\\s%s\\s*=\\s*(\\S*)" : "(\\s+%s\\s*=\\s*\\S*)", escaped);
    g_autofree char *added = g_strconcat(" ", name, "=", value, NULL);
    if (is_there)
        replace(words, pattern, value ? value : "");
    else
        replace(words, "()\\s*$", added);
}

void roux_fence_reword(RouxFence *self, const RouxCell *old, const char *language, const char *name,
                       json_t *options)
{
    if (!old)
        g_string_printf(self->words, "%s %s", language, name);
    if (old && !g_str_equal(roux_cell_language(old), language))
        replace(self->words, "(\\S+)", language);
    if (old && !g_str_equal(old->name, name))
        replace(self->words, "\\S+\\s+(\\S+)", name);

    json_t *before = old ? old->options : NULL;
    const char *key;
    json_t *value;
    json_object_foreach (before, key, value)
        if (!json_object_get(options, key))
            set_option(self->words, key, NULL, true);
    json_object_foreach (options, key, value)
        if (!json_equal(json_object_get(before, key), value))
            set_option(self->words, key, json_string_value(value),
                       json_object_get(before, key) != NULL);
}
