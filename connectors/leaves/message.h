/* A request is a POST to ROUX_LEAF_PATH and an action. It and its answer are each a head, which is
 * a line of JSON, and then any bytes.
 *
 *   action     request                              answer
 *   tables                                          tables
 *   describe   table                                leaf; part: rows, bytes, version, fields
 *   summarise  table                                as RouxTableSummary, and blocks
 *   scan       table, deadline_ms; a plan           notices; a partial state
 *   aggregate  the same, and leaves                 the same
 *   offer      table; perhaps key, digest           room, has_key
 *   claim      key, leaf                            leaf: the first that was named for the key
 *   append     table, key, digest; rejects, blocks  outcome, and refusal
 *   retain     table, and a policy                  notices, expired, thinned, evicted
 *
 * The head of any answer has the identity of the leaf's folder, and may have an error instead of
 * the rest. */
#ifndef ROUX_CONNECTORS_LEAVES_MESSAGE_H
#define ROUX_CONNECTORS_LEAVES_MESSAGE_H

#include "base/base.h"

#define ROUX_LEAF_PATH "/leaf/1/" /* with the version of all this */

enum { ROUX_MAX_LEAF_REQUEST_MB = 256, ROUX_MAX_LEAF_ANSWER_MB = 1024 };

typedef struct {
    json_t *head;
    const char *bytes;
    size_t length;
} RouxLeafMessage;

/* `bytes` may be NULL. */
GString *roux_leaf_message_write(const json_t *head, const GString *bytes);
/* The caller releases the head. The bytes are borrowed. */
bool roux_leaf_message_read(const GString *body, RouxLeafMessage *message, RouxError **err);

/* A JSON string, whatever the bytes. */
json_t *roux_leaf_text(const char *text);
json_t *roux_leaf_error_write(RouxError *error);
/* Returns false. */
bool roux_leaf_error_read(const json_t *json, RouxError **err);
/* A member that counts something, kept within bounds. */
int64_t roux_leaf_count(const json_t *object, const char *name);
void roux_leaf_pass_on_notices(const json_t *head, RouxMonitor *monitor);

#endif
