/* From named values to blocks: finding each event's time and weight, and sampling. A packer is used
 * by one thread at a time. */
#ifndef ROUX_EVENTSTORE_INTAKE_PACKER_H
#define ROUX_EVENTSTORE_INTAKE_PACKER_H

#include "eventstore/store/draft.h"

enum { ROUX_BAD_LINES_SHOWN = 5 };

typedef struct {
    const char *time_field; /* NULL: "time", which an event may then lack */
    int64_t sample;         /* one event in so many is kept; 0 is 1 */
    bool has_clock;         /* an event without a time gets `now_us`, and not the real time */
    int64_t now_us;
} RouxIntakeRules;

typedef struct {
    const char *name;                /* for messages */
    int64_t n_lines_before;          /* the first that is pushed */
    const char *label_field, *label; /* one more field for each JSON line; may be NULL */
} RouxOrigin;

/* A field of an event that has yet to be packed. Its value may be NULL. */
typedef struct {
    const char *name; /* UTF-8, with no NUL and no terminator */
    size_t name_length;
    RouxDatum value;
} RouxMember;

typedef struct {
    int64_t n_good;    /* events, whether or not sampling kept them */
    int64_t n_stored;  /* those that it kept */
    int64_t n_bad;     /* lines or rows */
    int64_t n_untimed; /* events that got the clock's time */
    int64_t n_repeats; /* events that have a field twice */
    int64_t n_early;   /* events whose time may be a date that was taken for seconds */
} RouxIntakeCounts;

/* What has been packed since it was last emptied. */
typedef struct {
    GPtrArray *blocks; /* GBytes */
    RouxIntakeCounts counts;
    GString *rejects;      /* as for the rejects file */
    GPtrArray *complaints; /* about the first bad lines */
    char *likely_time;     /* the field that may hold an untimed event's time; may be NULL */
    RouxError *failure;    /* after which nothing more is packed */
} RouxHaul;

typedef struct RouxPacker RouxPacker;

RouxPacker *roux_packer_new(RouxIntakeRules rules);
void roux_packer_free(RouxPacker *packer);

/* Names the origin of what follows, which it borrows, and reads the clock. */
void roux_packer_begin(RouxPacker *packer, const char *origin);
/* False if the event is bad, and should be rejected. Of a name that is there twice, the last value
 * counts. */
bool roux_packer_add(RouxPacker *packer, const RouxMember *members, size_t n, int64_t line,
                     RouxError **fault);
/* With a NULL `text`, the caller goes on to write the line and its end to the rejects itself. */
void roux_packer_reject(RouxPacker *packer, int64_t line, const char *reason, const char *text,
                        size_t length);
/* Ends the block in the making. */
void roux_packer_seal(RouxPacker *packer);
RouxHaul *roux_packer_haul(RouxPacker *packer);
void roux_haul_empty(RouxHaul *haul);

#endif
