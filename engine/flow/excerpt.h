/* A recipe's declaration as it was written, to be shown to someone who may not see the rest of its
 * file. */
#ifndef ROUX_FLOW_EXCERPT_H
#define ROUX_FLOW_EXCERPT_H

#include "flow/declaration.h"

/* From the word "recipe" to the end of that call. NULL if it cannot be told for sure, as when the
 * call goes through a variable. */
char *roux_declaration_excerpt(const RouxDeclaration *recipe);

#endif
