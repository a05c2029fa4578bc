// Reads the options, runs the pipeline, and prints its diagnostics.
#include "cli/command.h"

#include "cli/pipeline.h"
#include "cli/version.h"

#include <string.h>

// MSBuild shows only errors and warnings by default, so for it each note joins the line of its error.
static void print_diagnostics(const Diagnostics *diagnostics, bool one_line, FILE *errors) {
    if (!diagnostics->text.count) return;
    for (const char *line = diagnostics->text.items; *line;) {
        const char *end = strchr(line, '\n');
        bool is_note = !map_find(&diagnostics->reported, line, (size_t)(end - line));
        if (line != diagnostics->text.items) (void)fputs(one_line && is_note ? " <- " : "\n", errors);
        (void)fwrite(line, 1, (size_t)(end - line), errors);
        line = end + 1;
    }
    (void)fputc('\n', errors);
}

static void perform(const CliOptions *options, Diagnostics *diagnostics, FILE *output) {
    if (options->help)
        (void)fputs(cli_usage(), output);
    else if (options->version)
        (void)fputs("cil2spv " CIL2SPV_VERSION "\n", output);
    else
        cli_run_pipeline(options, diagnostics, output);
    if (fflush(output) || ferror(output))
        diagnostics_add_error(diagnostics, DIAGNOSTIC_UNWRITABLE_FILE, (SourcePosition){0},
                              "cannot write to the standard output");
}

int cli_run_command(int argument_count, char *const *arguments, FILE *output, FILE *errors) {
    Arena arena = {0};
    Diagnostics diagnostics = {.arena = &arena};
    CliOptions options = {0};
    NameList expanded = {0};
    const char *mistake = NULL;
    if (cli_expand_arguments(&diagnostics, argument_count, arguments, &expanded)) {
        mistake = cli_parse_options(&arena, expanded, &options);
        if (mistake)
            (void)fprintf(errors, "cil2spv: %s\nTry 'cil2spv --help'.\n", mistake);
        else
            perform(&options, &diagnostics, output);
    }
    print_diagnostics(&diagnostics, options.one_line, errors);
    int status = diagnostics.error_count ? CLI_BAD_INPUT : CLI_SUCCESS;
    arena_free(&arena);
    return mistake ? CLI_BAD_CALL : status;
}
