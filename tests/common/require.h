// An assertion for code that also runs outside Criterion, as the fuzz targets do.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline void test_require(bool holds, const char *otherwise) {
    if (holds) return;
    (void)fprintf(stderr, "finding: %s\n", otherwise);
    abort();
}
