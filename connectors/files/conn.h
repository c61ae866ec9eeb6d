/* An open files connection, and reading through it. */
#ifndef ROUX_FILES_CONN_H
#define ROUX_FILES_CONN_H

#include "base/base.h"
#include "roux/connector.h"

typedef struct {
    RouxConn conn;
    const RouxConnSettings *settings;
    GHashTable *surveys; /* a read's key to the complete survey that a wrong guess led to */
    GHashTable *notices; /* given so far, each after its place's name */
    GPtrArray *outputs;  /* of RouxOutput: the locked places */
} RouxFilesConn;

RouxReader *roux_files_read(RouxConn *conn, const RouxReadRequest *request, RouxError **err);

#endif
