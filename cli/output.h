// Writes the modules to their directory and into the assembly, as far as the options ask for either.
#pragma once

#include "cli/options.h"
#include "frontend-cil/embed/embed.h"
#include "frontend-cil/types/program.h"

void cli_write_output(const CliOptions *options, CilProgram *program, CilModuleList modules, Diagnostics *diagnostics);
