/* flow.lua may have put a secret from the environment into its SQL, or into what it prints. */
#ifndef ROUX_BUILD_SECRETS_H
#define ROUX_BUILD_SECRETS_H

/* A copy with "***" for the value of each variable whose name suggests a secret. */
char *roux_without_secrets(const char *text);

#endif
