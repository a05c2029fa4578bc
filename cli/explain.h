// What --explain prints. docs/command.md shows how to read it.
#pragma once

#include "ir/variants/variants.h"

typedef struct CliExplanation CliExplanation;

// Notes the checks of the variants, so it comes before lowering, which removes them.
CliExplanation *cli_start_explanation(const IrKernel *kernel, IrVariants variants);
// Adds the kernel's remarks, and returns all as lines of text in the order of the source.
const char *cli_finish_explanation(CliExplanation *explanation);
