/* Making the checksums of a block or a log right again, so that what is behind them is reached. One
 * that is zero is left wrong. */
#ifndef ROUX_TESTS_FUZZ_CHECKSUMS_H
#define ROUX_TESTS_FUZZ_CHECKSUMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Gives the block's own checksum; 0 if it has no seal. */
uint64_t mend_block_checksums(char *bytes, size_t size);
void mend_log_checksums(char *bytes, size_t size);

#endif
