/* Tells a JSON document that is spread over lines from JSON lines. Some of its lines may be whole
 * objects, and would pass for events. A banner or a torn first line is no document, since the lines
 * after it do not go on with it. */
#ifndef ROUX_EVENTSTORE_INTAKE_DOCUMENT_H
#define ROUX_EVENTSTORE_INTAKE_DOCUMENT_H

#include "base/base.h"

typedef struct RouxDocumentCheck RouxDocumentCheck;

RouxDocumentCheck *roux_document_check_new(void);
void roux_document_check_free(RouxDocumentCheck *check);

/* Takes the input's next whole lines, and fails once they show a document. Only the first few are
 * looked at. */
bool roux_document_check_lines(RouxDocumentCheck *check, const char *at, const char *end,
                               RouxError **err);

#endif
