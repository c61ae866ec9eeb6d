/* A new folder with a files connection on it, and short ways to use that in a test. Options are
 * JSON with ' for ", or NULL. */
#ifndef ROUX_TESTS_FOLDER_H
#define ROUX_TESTS_FOLDER_H

#include "base/monitor.h"
#include "connection/connection.h"
#include "rows.h"

typedef struct {
    RouxConnSettings settings;
    atomic_bool interrupted;
    RouxMonitor monitor;
    RouxConn *conn;
    GString *notices; /* of the last read, one a line */
    GPtrArray *texts;
    json_t *options;
    int n_restarts; /* of the last read */
} Folder;

Folder *folder_new(void);
void folder_free(Folder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Folder, folder_free)

/* These three give what lives as long as the folder. */
const char *folder_path(Folder *folder, const char *name);
const char *folder_get(Folder *folder, const char *name);
RouxPlace folder_place(Folder *folder, const char *name, const char *options);

/* A length of -1 is up to the NUL. Makes any folders. */
void folder_put(Folder *folder, const char *name, const char *bytes, gssize length);

/* The rows as rows_to_text_take gives them, or NULL. Starts over when the reader asks for that. */
const char *folder_read(Folder *folder, const RouxReadRequest *request, RouxError **err);
/* Lock, stage, publish under `build_id`, and unlock. Closes the rows. */
bool folder_write(Folder *folder, RouxPlace place, RouxReader *rows, const char *build_id,
                  RouxError **err);

/* A file, and what reading it must give. */
typedef struct {
    const char *content;
    const char *rows; /* NULL: an error */
    const char *said; /* the error, or the notices, hold each line of this; NULL: no notice */
    const char *options;
} ReadCase;

/* Reads each case from a file called `name`, both carefully and hopefully. */
void assert_reads(const char *name, const ReadCase *cases, size_t n);
#define ASSERT_READS(name, ...)                                                                    \
    do {                                                                                           \
        const ReadCase cases[] = {__VA_ARGS__};                                                    \
        assert_reads(name, cases, G_N_ELEMENTS(cases));                                            \
    } while (0)

/* Reads what the folder holds already, as assert_reads does; `content` is unused. */
void assert_folder_reads(Folder *folder, const char *name, ReadCase expected);

#endif
