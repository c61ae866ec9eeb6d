#include "fuzz/event_store/checksums.h"

#include <string.h>

#include "eventstore/store/block_format.h"
#include "eventstore/store/log.h"

/* How many bytes the seal covers; 0 if there is none of that kind, or it is to be left wrong. */
static size_t sealed_size(const char *bytes, size_t room, const char *magic)
{
    RouxSeal seal;
    if (room < sizeof seal)
        return 0;
    memcpy(&seal, bytes, sizeof seal);
    bool is_seal = memcmp(seal.magic, magic, sizeof seal.magic) == 0 && seal.size >= sizeof seal &&
                   seal.size <= room;
    return is_seal && seal.checksum ? seal.size : 0;
}

/* Unlike roux_seal_write, it leaves the format as it is. */
static uint64_t reseal(char *bytes, size_t size)
{
    size_t skipped = offsetof(RouxSeal, magic);
    uint64_t checksum = roux_checksum(bytes + skipped, size - skipped, 0);
    memcpy(bytes, &checksum, sizeof checksum);
    return checksum;
}

uint64_t mend_block_checksums(char *bytes, size_t size)
{
    size_t end = sealed_size(bytes, size, ROUX_BLOCK_MAGIC);
    RouxBlockHeader header;
    RouxColumnEntry entry;
    if (end < sizeof header)
        return end ? reseal(bytes, end) : 0;
    memcpy(&header, bytes, sizeof header);
    for (size_t i = 0; i < MIN(header.n_columns, (end - sizeof header) / sizeof entry); i++) {
        char *at = bytes + sizeof header + i * sizeof entry;
        memcpy(&entry, at, sizeof entry);
        if (entry.checksum && entry.buffer_at + roux_buffer_size(&entry) <= size)
            entry.checksum = roux_checksum(bytes + entry.buffer_at, roux_buffer_size(&entry), 0);
        memcpy(at, &entry, sizeof entry);
    }
    return reseal(bytes, end);
}

static void mend_record(char *log, size_t size, size_t record_at, size_t record_size)
{
    RouxRecordHeader header;
    RouxBlockEntry entry;
    memcpy(&header, log + record_at, sizeof header);
    for (size_t i = 0; i < MIN(header.n_blocks, (record_size - sizeof header) / sizeof entry);
         i++) {
        char *at = log + record_at + sizeof header + i * sizeof entry;
        memcpy(&entry, at, sizeof entry);
        if (entry.checksum && entry.log_at < size)
            entry.checksum = mend_block_checksums(log + entry.log_at, size - entry.log_at);
        memcpy(at, &entry, sizeof entry);
    }
    size_t tail_at = record_at + record_size;
    if (header.tail_checksum && header.tail_size <= size - tail_at)
        header.tail_checksum = roux_checksum(log + tail_at, header.tail_size, 0);
    memcpy(log + record_at, &header, sizeof header);
}

void mend_log_checksums(char *bytes, size_t size)
{
    size_t mark_size = sealed_size(bytes, size, ROUX_MARK_MAGIC);
    for (size_t at = 0; at < size; at += ROUX_RECORD_ALIGNMENT) {
        size_t record_size = sealed_size(bytes + at, size - at, ROUX_RECORD_MAGIC);
        if (record_size >= sizeof(RouxRecordHeader))
            mend_record(bytes, size, at, record_size);
        if (record_size)
            reseal(bytes + at, record_size);
    }
    if (mark_size)
        reseal(bytes, mark_size);
}
