/* A table's log. It is only ever appended to, or replaced whole:
 *
 *   mark       how many commits have been acknowledged, which tells lost bytes from a torn tail
 *   snapshot   all that the table held when the log was made; twice, as so much depends on it
 *   commits    what each added
 *
 * A record is a header, block entries, fields, damage and state under one seal. The bytes of the
 * blocks that have no file come after it. Changing any of it takes a new format number. */
#ifndef ROUX_EVENTSTORE_STORE_LOG_H
#define ROUX_EVENTSTORE_STORE_LOG_H

#include <sys/stat.h>

#include "eventstore/store/contents.h"
#include "eventstore/store/seal.h"

#define ROUX_MARK_MAGIC "RxLg"
#define ROUX_RECORD_MAGIC "RxRc"

enum { ROUX_RECORD_ALIGNMENT = 8 };

/* How far a log has come. */
typedef struct {
    uint64_t salt;      /* random for each log, so that no event's text passes for a record */
    uint64_t n_commits; /* since the snapshot */
    int64_t n_rows;     /* in the table's blocks */
} RouxLogPoint;

typedef struct {
    RouxSeal seal;
    RouxLogPoint point;
} RouxLogMark;

typedef struct {
    RouxSeal seal;
    RouxLogPoint point; /* once it counts */
    uint64_t version;
    int64_t n_lost_rows;
    uint64_t tail_size, tail_checksum; /* of what follows the sealed bytes, with any padding */
    uint32_t n_blocks;
    uint32_t n_fields; /* each a byte of kinds, a name and a NUL */
    uint32_t n_damage; /* each a sentence and a NUL; the rest is the state, as JSON */
    uint32_t unused;
} RouxRecordHeader;

typedef struct {
    uint64_t file, log_at; /* one is 0 */
    uint64_t checksum;
    int64_t min_time, max_time;
    uint32_t n_bytes, n_rows;
    uint8_t is_sampled, unused[7];
} RouxBlockEntry;

_Static_assert(sizeof(RouxLogMark) == 48 && sizeof(RouxRecordHeader) == 96 &&
                   sizeof(RouxBlockEntry) == 56,
               "a fixed layout");

typedef struct {
    RouxLogPoint point;
    size_t size;
    size_t snapshot_bytes, commit_bytes; /* that are sealed, and so are read when it is opened */
    bool is_whole;                       /* every byte of it counts, so more may be appended */
    bool has_snapshot;  /* without one, the blocks and the state from before are unknown */
    bool has_new_loss;  /* that its snapshot does not already report */
    struct stat status; /* when it was read */
} RouxLog;

/* Reads all that is legible, and names the rest in the contents' damage. `fd` is -1 for a log that
 * is missing. The log is mapped for as long as one of its blocks lasts. */
RouxContents *roux_log_read(int fd, const char *path, RouxLog *log, RouxError **err);

/* Writes and syncs a whole log into an empty file. */
bool roux_log_create(int fd, const char *path, const RouxContents *contents, RouxLog *log,
                     RouxError **err);
/* Appends and syncs a commit. After a failure, nothing more may be appended. */
bool roux_log_append(int fd, const char *path, const RouxContents *added, RouxLog *log,
                     RouxError **err);
/* At most how many bytes one record of them takes, without the blocks' own. */
size_t roux_log_record_size(const RouxContents *contents);
/* The same for a new log. */
size_t roux_log_new_size(const RouxContents *contents);

#endif
