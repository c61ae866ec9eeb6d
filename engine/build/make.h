/* Running a stale recipe, checking what it has staged, and publishing that. */
#ifndef ROUX_BUILD_MAKE_H
#define ROUX_BUILD_MAKE_H

#include "build/work.h"

/* ROUX_FRESH if another build has done the work meanwhile. */
RouxStatus roux_make(RouxWork *work, RouxError **err);
/* Fills the stages from nothing, as a full refresh would. The outputs must be locked. */
bool roux_make_stages(RouxWork *work, RouxError **err);
/* For a dry run: notes the periods that would be made, and the SQL where it is known. */
void roux_make_explain(RouxWork *work);

#endif
