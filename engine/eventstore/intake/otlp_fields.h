/* The fields of the event for an OTLP log record. */
#ifndef ROUX_EVENTSTORE_INTAKE_OTLP_FIELDS_H
#define ROUX_EVENTSTORE_INTAKE_OTLP_FIELDS_H

#include "eventstore/intake/packer.h"

typedef enum { ROUX_OTLP_RESOURCE, ROUX_OTLP_SCOPE, ROUX_OTLP_RECORD } RouxOtlpPart;

typedef struct {
    const RouxMember *members;
    size_t n, n_bytes;
} RouxOtlpEvent;

typedef struct RouxOtlpFields RouxOtlpFields;

RouxOtlpFields *roux_otlp_fields_new(void);
void roux_otlp_fields_free(RouxOtlpFields *self);

/* Takes a part's JSON, which may be empty, in place of the last of its kind. The parts after it
 * must then be set anew. */
bool roux_otlp_fields_set(RouxOtlpFields *self, RouxOtlpPart part, const char *text, size_t length,
                          RouxError **fault);
/* Of the three parts. It is valid until one is set. */
RouxOtlpEvent roux_otlp_fields_event(const RouxOtlpFields *self);

#endif
