/* The files through which the Lua language server completes and checks a flow. */
#ifndef ROUX_CLI_EDITOR_H
#define ROUX_CLI_EDITOR_H

#include "base/base.h"

#define ROUX_ANNOTATIONS_DIR ".luals/roux" /* beside flow.lua; sdk/lua/luarc.json names it too */

/* Replaces the annotations. Settings that are there already stay, with a notice if they leave the
 * annotations out. */
bool roux_editor_set_up(const char *dir, RouxError **err);

#endif
