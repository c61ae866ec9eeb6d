/* Reading lines at a terminal, with editing and recall. Nothing that is typed is saved. */
#ifndef ROUX_CLI_PROMPT_H
#define ROUX_CLI_PROMPT_H

#include "base/base.h"

typedef struct RouxPrompt RouxPrompt;

RouxPrompt *roux_prompt_new(void);
void roux_prompt_free(RouxPrompt *prompt);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxPrompt, roux_prompt_free)

/* A line with its end, valid until the next call. NULL at the end of input, and on a signal. */
const char *roux_prompt_read(RouxPrompt *prompt, const char *label);

#endif
