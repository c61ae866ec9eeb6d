#include "eventstore/kinds.h"

const char *roux_datum_kind_name(RouxDatumKind kind)
{
    static const char *const names[ROUX_N_DATUM_KINDS] = {
        "null", "boolean", "integer", "double", "timestamptz", "text", "list", "interval", "fault"};
    return names[kind];
}

json_t *roux_datum_kinds_to_json(unsigned kinds)
{
    json_t *names = json_array();
    for (unsigned kind = ROUX_DATUM_BOOLEAN; kind < ROUX_N_DATUM_KINDS; kind++)
        if (kinds >> kind & 1)
            json_array_append_new(names, json_string(roux_datum_kind_name(kind)));
    return names;
}

RouxKind roux_kind_for(unsigned kinds)
{
    if (kinds == ROUX_KINDS(BOOLEAN))
        return ROUX_BOOLEAN;
    if (kinds == ROUX_KINDS(INTEGER))
        return ROUX_INTEGER;
    if (kinds == ROUX_KINDS(TIME))
        return ROUX_TIMESTAMPTZ;
    return kinds && !(kinds & ~(ROUX_NUMBER_KINDS | ROUX_KINDS(INTERVAL))) ? ROUX_DOUBLE
                                                                           : ROUX_TEXT;
}
