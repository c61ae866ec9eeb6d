#include "cli/prompt.h"

#include <histedit.h>

enum { RECALLED_LINES = 1000 };

struct RouxPrompt {
    EditLine *editor;
    History *history;
    const char *label;
};

static const char *label_of(EditLine *editor)
{
    RouxPrompt *prompt = NULL;
    el_get(editor, EL_CLIENTDATA, &prompt);
    return prompt->label;
}

RouxPrompt *roux_prompt_new(void)
{
    RouxPrompt *prompt = g_new(RouxPrompt, 1);
    *prompt = (RouxPrompt){el_init("roux", stdin, stderr, stderr), history_init(), ""};
    HistEvent event;
    history(prompt->history, &event, H_SETSIZE, RECALLED_LINES);
    el_set(prompt->editor, EL_CLIENTDATA, prompt);
    el_set(prompt->editor, EL_PROMPT, label_of);
    el_set(prompt->editor, EL_EDITOR, "emacs");
    el_set(prompt->editor, EL_SIGNAL, 1);
    el_set(prompt->editor, EL_HIST, history, prompt->history);
    return prompt;
}

void roux_prompt_free(RouxPrompt *prompt)
{
    if (!prompt)
        return;
    el_end(prompt->editor);
    history_end(prompt->history);
    g_free(prompt);
}

const char *roux_prompt_read(RouxPrompt *prompt, const char *label)
{
    int length;
    HistEvent event;
    prompt->label = label;
    /* Left to el_gets, this would follow the label, and a Ctrl-D typed between them be lost. */
    el_set(prompt->editor, EL_PREP_TERM, 1);
    const char *line = el_gets(prompt->editor, &length);
    g_autofree char *recalled = line ? g_strchomp(g_strdup(line)) : NULL;
    if (recalled && *recalled)
        history(prompt->history, &event, H_ENTER, recalled);
    return line;
}
