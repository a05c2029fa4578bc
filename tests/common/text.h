// Searching what a test has printed or disassembled.
#pragma once

#include <string.h>

static inline unsigned count_occurrences(const char *text, const char *part) {
    unsigned count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}
