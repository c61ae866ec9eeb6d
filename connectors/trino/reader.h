/* A statement's rows, a page at a time. */
#ifndef ROUX_TRINO_READER_H
#define ROUX_TRINO_READER_H

#include "connectors/trino/statement.h"

/* Copies the schema, which has the statement's columns under the names to give them. */
RouxReader *roux_trino_reader_take(RouxTrinoStatement *statement, const RouxSchema *schema);

#endif
