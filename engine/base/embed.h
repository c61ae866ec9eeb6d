/* Building a file into the program. */
#ifndef ROUX_BASE_EMBED_H
#define ROUX_BASE_EMBED_H

/* Defines `const char name[]`. The assembler reads a megabyte at once, where the compiler would
 * take seconds over an array. */
#define ROUX_EMBED_TEXT(name, path)                                                                \
    __asm__(".pushsection .rodata\n"                                                               \
            ".global " #name "\n"                                                                  \
            ".hidden " #name "\n" #name ":\n"                                                      \
            ".incbin \"" path "\"\n"                                                               \
            ".byte 0\n"                                                                            \
            ".popsection")

#endif
