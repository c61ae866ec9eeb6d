/* A child process with a time limit. It has a process group of its own, inherits no descriptor but
 * the three standard ones, and is killed if the calling thread dies, so that nothing runs on
 * unwatched. */
#ifndef ROUX_BASE_PROCESS_H
#define ROUX_BASE_PROCESS_H

#include "base/base.h"

typedef struct {
    const char *const *argv;
    const char *dir;         /* NULL: the caller's */
    char **environment;      /* NULL: the caller's */
    int input_fd, output_fd; /* -1: no input; output among the messages */
    double timeout_seconds;  /* 0: none */
    double grace_seconds;    /* from SIGTERM to SIGKILL; 0: it is killed without warning */
    /* Optional. Asked every ROUX_POLL_MS; it stops the process by failing. */
    bool (*may_go_on)(const void *data, RouxError **err);
    /* Optional. Hears each line of its messages, which are its standard error. */
    void (*on_line)(const void *data, const char *line);
    const void *data;
} RouxProcess;

/* Waits for its end. Fails with ROUX_ERROR_TIMEOUT past the limit. For another exit status than 0,
 * the error is the last that it printed after "error: ", or else says how it ended. Thread-safe. */
bool roux_process_run(const RouxProcess *process, RouxError **err);

/* A file for a process's input or output, which starts with `content`. Unlike a pipe, it never
 * makes either side wait for the other. -1 on failure. */
int roux_memory_file_open(const char *content, RouxError **err);

#endif
