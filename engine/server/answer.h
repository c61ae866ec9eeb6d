/* What a request is answered with. */
#ifndef ROUX_SERVER_ANSWER_H
#define ROUX_SERVER_ANSWER_H

#include "base/base.h"

enum { ROUX_MAX_ANSWER_MB = 128 };

typedef struct {
    unsigned status; /* 0: 200, or the one that suits the error */
    GString *body;
} RouxAnswer;

/* Returns true. */
bool roux_answer_json_take(RouxAnswer *answer, json_t *json);
/* {"error": ...}, in place of whatever it held. */
void roux_answer_error(RouxAnswer *answer, const RouxError *error);
/* For a loop that appends to the body: fails past ROUX_MAX_ANSWER_MB. */
bool roux_answer_check_size(const RouxAnswer *answer, RouxError **err);

/* The schema "Error": {"message", "hint", "file", "line", "sql", "offset", "detail"}. */
json_t *roux_error_to_json(const RouxError *error);

#endif
