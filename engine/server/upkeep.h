/* Retention in the background: `roux events retain`, as a child process now and then. */
#ifndef ROUX_SERVER_UPKEEP_H
#define ROUX_SERVER_UPKEEP_H

/* A thread's function, for a RouxServer. It returns once that is interrupted. */
void *roux_upkeep_run(void *server);

#endif
