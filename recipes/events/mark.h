/* How far one file has been read, and what to know it by under any name. */
#ifndef ROUX_RECIPES_EVENTS_MARK_H
#define ROUX_RECIPES_EVENTS_MARK_H

#include "connectors/events/feed.h"

/* So much of the start and of the end of what was read stands for all of it. */
enum { ROUX_WINDOW_BYTES = 4096 };

/* What can be told of a file without opening it. */
typedef struct {
    int64_t inode, born_ns; /* the second is 0 where it is not known */
    int64_t size, changed_ns;
} RouxLogStamp;

typedef struct {
    char *name;
    char *origin; /* the name under which the input last matched it */
    RouxLogStamp stamp;
    RouxFeedPosition position;
    int64_t head_hash, tail_hash, last_line_hash; /* of what is before that position */
    bool is_copy;                                 /* its lines were taken from another file */
    bool is_gone;                                 /* but it may come back */
    bool is_waiting; /* the file has more, which could not be taken yet */
} RouxMark;

/* An array of them, which frees them. `list` may be NULL. */
GPtrArray *roux_marks_from_json(const json_t *list);
json_t *roux_mark_to_json(const RouxMark *mark);

int64_t roux_window_hash(const char *bytes, size_t length);
/* Sets the two hashes of the end, from some text that ends at the position. */
void roux_mark_set_tail(RouxMark *mark, const char *bytes, size_t length);

#endif
