// The command line. docs/command.md describes it.
#pragma once

#include "support/diagnostics.h"
#include "support/file.h"

typedef enum CliPrint {
    CLI_PRINT_NOTHING,
    CLI_PRINT_LIST,
    CLI_PRINT_IR,
    CLI_PRINT_SPVASM,
    CLI_PRINT_INTERFACE,
    CLI_PRINT_EXPLANATION
} CliPrint;

typedef struct CliOptions {
    const char *assembly;
    const char *directory; // where modules are written; NULL if they are not
    const char *roots;     // how the names of the files for trimmers start; NULL if they are not written
    NameList references;
    NameList kernels; // empty for all
    CliPrint print;
    bool embed, optimize, debug_info, no_source, verify, one_line, help, version;
    bool merge_always; // for tests: merged variants also run small launches
} CliOptions;

// Replaces each @file by its lines. Returns false after reporting a file that cannot be read.
bool cli_expand_arguments(Diagnostics *diagnostics, int argument_count, char *const *arguments, NameList *expanded);
// Returns NULL, or what is wrong with the call. The first argument is the command's own name.
const char *cli_parse_options(Arena *arena, NameList arguments, CliOptions *options);
const char *cli_usage(void);
