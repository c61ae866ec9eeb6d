#include <stdint.h>
#include <stdlib.h>

enum { TRAP = 1, OUT_OF_BOUNDS, STACK_OVERFLOW, ENDLESS_LOOP, MEMORY_HOG };

static int32_t descend(int32_t depth)
{
    volatile int32_t frame[16] = {depth};
    return depth ? descend(depth + 1) + frame[0] : 0;
}

int32_t misbehave(int32_t how)
{
    static char *volatile held;
    volatile int32_t same = how;
    switch (how) {
    case TRAP:
        abort();
    case OUT_OF_BOUNDS:
        return *(volatile char *)((char *)&held + (same << 28));
    case STACK_OVERFLOW:
        return descend(1);
    case ENDLESS_LOOP:
        while (same)
            continue;
        return 0;
    case MEMORY_HOG:
        while (same)
            *(held = malloc(1 << 20)) = 1;
        return 0;
    default:
        return 2 * how;
    }
}
