// The cil2spv command, as a function.
#pragma once

#include <stdio.h>

enum { CLI_SUCCESS = 0, CLI_BAD_INPUT = 1, CLI_BAD_CALL = 2 };

// Returns the exit status. `arguments[0]` is the command's own name.
int cli_run_command(int argument_count, char *const *arguments, FILE *output, FILE *errors);
