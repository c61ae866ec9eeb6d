/* files/ reads and writes CSV and JSON lines. Its URL is "files:", and a place's name is a path or
 * a glob.
 *
 * Reading, from bytes up:
 *   lines     unzips, decodes and cuts a file into lines
 *   source    turns lines into records of text cells: csv_source (with csv_parser, csv_layout and
 *             csv_watch) or json_source
 *   survey    is what is known of the table so far: its columns, and the evidence of their values
 *   spelling  lists the ways to write a number or a date; fit says which of them a cell allows
 *   plan      decides from the evidence how each column is read, and convert does that
 *   scan      is one pass over all the files; read makes a reader of one or two passes
 *
 * Writing: write fills a hidden stage beside the file, and ledger keeps the hidden record of which
 * content is Roux's. */
#ifndef ROUX_CONNECTORS_FILES_H
#define ROUX_CONNECTORS_FILES_H

#include "roux/connector.h"

extern const RouxConnector roux_files_connector;

#endif
