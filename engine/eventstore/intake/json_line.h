/* One line of JSON as an event's members. A nested object's keys become "a.b", an array of strings
 * becomes a list, and any other array stays JSON text. */
#ifndef ROUX_EVENTSTORE_INTAKE_JSON_LINE_H
#define ROUX_EVENTSTORE_INTAKE_JSON_LINE_H

#include "eventstore/intake/packer.h"

enum {
    ROUX_MAX_EVENT_DEPTH = 100,
    ROUX_MAX_FIELD_NAME_BYTES = 1024,
};

/* What a line holds. It borrows from the line, and is valid until the parser's next call. */
typedef struct {
    size_t n;
    RouxMember members[ROUX_MAX_EVENT_FIELDS + 1]; /* the last is the caller's to fill */
} RouxJsonEvent;

typedef struct RouxJsonParser RouxJsonParser;

RouxJsonParser *roux_json_parser_new(void);
void roux_json_parser_free(RouxJsonParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RouxJsonParser, roux_json_parser_free)

/* The line is without its end. */
bool roux_json_parser_read(RouxJsonParser *parser, const char *line, size_t length,
                           RouxJsonEvent *event, RouxError **err);

/* A number as JSON writes one. It stays text if 64 bits or a double would change it. */
RouxDatum roux_datum_of_numeral(const char *text, size_t length);

#endif
