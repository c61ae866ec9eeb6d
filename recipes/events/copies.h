/* Files with the same content, whose lines are taken from only one of them. Short files may start
 * alike by chance, so one is only a copy if its name and age say so too. */
#ifndef ROUX_RECIPES_EVENTS_COPIES_H
#define ROUX_RECIPES_EVENTS_COPIES_H

#include "recipes/events/listing.h"

/* These take a file that has been measured, and give NULL if there is no such other. */

/* A file that has all that this one has, and is the one to take it from. */
RouxLogFile *roux_copies_original(const RouxLogListing *listing, RouxLogFile *log);
/* The file from which most of this one has been taken, if that is more than its own mark says. */
RouxLogFile *roux_copies_forerunner(const RouxLogListing *listing, RouxLogFile *log);
/* A file that has been read, and starts with the same lines. */
RouxLogFile *roux_copies_lookalike(const RouxLogListing *listing, RouxLogFile *log);

#endif
