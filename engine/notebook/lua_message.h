/* What passes between Roux and a Lua cell's process: messages, one after another in a file. Each is
 * a JSON object, and may have rows.
 *
 * To the child:    {"text", "file", "line", "timeout", "memory", "variables", "name", "cells",
 *                  "datasets"}, then for each input {"name"} with rows, or {"name", "value"}.
 * From the child:  any number of {"printed"}, {"variable"} and {"unfiltered"}, sent at once so
 *                  that they outlive a kill; then one of {} with rows, {"value"}, {"chart", "line"}
 *                  with or without rows, and {"error", "code", "hint", "line"}. */
#ifndef ROUX_NOTEBOOK_LUA_MESSAGE_H
#define ROUX_NOTEBOOK_LUA_MESSAGE_H

#include "notebook/result.h"

/* The only argument of the child. */
#define ROUX_LUA_CHILD_FLAG "--serve-lua-cell"

enum {
    ROUX_MESSAGE_JSON_MB = 16,
    ROUX_ANSWER_MB = 2 * ROUX_HELD_MB, /* for all of the child's messages, with room to spare */
    ROUX_PRINTED_LINES = 1000,
    ROUX_PRINTED_BYTES = 64 << 10,
    ROUX_NAMED_VARIABLES = 1000, /* a cell that reads more is said to read them all */
};

typedef struct {
    json_t *head;
    RouxSchema *schema; /* NULL if it has no rows */
    RouxBatch rows;     /* they borrow from the mailbox */
} RouxMessage;

void roux_message_free(RouxMessage *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxMessage, roux_message_free)

/* Consumes `head`. `rows` may be NULL. */
bool roux_message_send_take(int fd, json_t *head, const RouxBatch *rows, RouxError **err);

/* A file of messages, which nothing writes to any more. */
typedef struct {
    GMappedFile *file;
    const char *next;
    size_t n_left; /* bytes */
} RouxMailbox;

bool roux_mailbox_open(RouxMailbox *mailbox, int fd, RouxError **err);
void roux_mailbox_close(RouxMailbox *mailbox);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxMailbox, roux_mailbox_close)

/* NULL at the end, and for bytes that are no message. Whatever they are, the result is safe to
 * read, though its values may not suit their types. */
RouxMessage *roux_mailbox_next(RouxMailbox *mailbox);

#endif
