// The compiler from end to end.
#pragma once

#include "cli/options.h"

#include <stdio.h>

// Does what the options ask. After any error, it has printed nothing and changed no file.
void cli_run_pipeline(const CliOptions *options, Diagnostics *diagnostics, FILE *output);
