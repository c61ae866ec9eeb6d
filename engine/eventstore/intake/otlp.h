/* OpenTelemetry's logs, in the JSON of OTLP over HTTP. */
#ifndef ROUX_EVENTSTORE_INTAKE_OTLP_H
#define ROUX_EVENTSTORE_INTAKE_OTLP_H

#include "eventstore/intake/packer.h"

enum {
    ROUX_MAX_OTLP_RECORDS = 1000000,
    ROUX_MAX_OTLP_PART_MB = 1,      /* of one record, resource or scope; more is a bad record */
    ROUX_MAX_OTLP_EVENTS_MB = 1024, /* with the resource's and the scope's fields in each */
};

/* Packs an event for each record of an ExportLogsServiceRequest, and rejects those that are bad. It
 * fails if the text is no such request, or is past a limit. */
bool roux_otlp_pack_logs(RouxPacker *packer, const char *text, size_t length, RouxError **err);

#endif
