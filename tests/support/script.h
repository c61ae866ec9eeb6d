/* Runs a Lua text in the sandbox as test.lua. */
#ifndef ROUX_TESTS_SCRIPT_H
#define ROUX_TESTS_SCRIPT_H

#include "script/sandbox.h"

/* What the script printed, a line each; NULL if it failed. A `timeout_seconds` of 0 is none. */
char *script_run(RouxSandboxSettings settings, double timeout_seconds, const char *text,
                 RouxError **err);

void assert_script_prints(RouxSandboxSettings settings, const char *text, const char *expected);
/* The whole report must hold `fragment`. */
void assert_script_fails(RouxSandboxSettings settings, const char *text, RouxErrorCode code,
                         const char *fragment);

#endif
