/* The files that matter to an input: those that it matches, those that have been read before, and
 * what these may have been rotated to. None is opened. */
#ifndef ROUX_RECIPES_EVENTS_LISTING_H
#define ROUX_RECIPES_EVENTS_LISTING_H

#include "recipes/events/follow.h"
#include "recipes/events/log_file.h"

typedef struct {
    RouxLogs input;
    GPtrArray *marks;    /* RouxMark */
    GPtrArray *logs;     /* RouxLogFile; those that the input matches have an origin */
    GHashTable *by_name; /* the same */
    GHashTable *folders; /* each that has been listed, to its entries */
    bool has_changed;    /* since the marks were made */
    bool is_waiting;     /* a file has more than could be taken then */
} RouxLogListing;

/* Start from (RouxLogListing){input}. Files that are as their marks left them get those marks.
 * It is ROUX_ERROR_NOT_FOUND if nothing matches, unless that is in the middle of a rotation. */
bool roux_log_listing_fill(RouxLogListing *listing, const json_t *marks, RouxError **err);
void roux_log_listing_clear(RouxLogListing *listing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RouxLogListing, roux_log_listing_clear)

typedef enum {
    ROUX_UNRELATED,
    ROUX_DATED,   /* app.log as app-2026-01-31.log, which could also be a log of its own */
    ROUX_ROTATED, /* as app.log.1, app.log-20260131 or app.log.gz */
} RouxKinship;

/* What one file's name says of its being a former state of another. Folders do not count. */
RouxKinship roux_kinship(const char *name, const char *original);
/* Whether both names are those of one log after rotations, as app.log.2.gz and app.log.1 are. */
bool roux_are_siblings(const char *name, const char *other);

#endif
