#include "notebook/assets.h"

/* The assembler reads a megabyte at once, where the compiler would take seconds over an array. */
#define EMBED_TEXT(name, path)                                                                     \
    __asm__(".pushsection .rodata\n"                                                               \
            ".global " #name "\n" #name ":\n"                                                      \
            ".incbin \"" path "\"\n"                                                               \
            ".byte 0\n"                                                                            \
            ".popsection")

EMBED_TEXT(roux_page_style, ROUX_PAGE_STYLE_PATH);
EMBED_TEXT(roux_chart_script, ROUX_CHART_SCRIPT_PATH);
