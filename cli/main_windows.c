// Starts the command on Windows. It gets its arguments as UTF-8, and prints the same bytes as on other systems.
#include "cli/command.h"
#include "support/wide_windows.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

// Buffering keeps the bytes of one character together on their way to a console.
static void prepare_stream(FILE *stream) {
    _setmode(_fileno(stream), _O_BINARY);
    setvbuf(stream, NULL, _IOFBF, 16384);
}

int wmain(int argc, wchar_t **argv) {
    char **arguments = calloc((size_t)argc + 1, sizeof *arguments);
    for (int i = 0; i < argc; i++) {
        if (arguments && (arguments[i] = wide_to_text(argv[i]))) continue;
        fputs("cil2spv: out of memory\n", stderr);
        exit(CLI_BAD_INPUT);
    }
    prepare_stream(stdout);
    prepare_stream(stderr);
    // The console is shared with other programs, so its code page changes only if we print there, and only for now.
    UINT code_page = _isatty(_fileno(stdout)) || _isatty(_fileno(stderr)) ? GetConsoleOutputCP() : 0;
    if (code_page) SetConsoleOutputCP(CP_UTF8);
    int status = cli_run_command(argc, arguments, stdout, stderr);
    fflush(NULL);
    if (code_page) SetConsoleOutputCP(code_page);
    for (int i = 0; i < argc; i++) free(arguments[i]);
    free(arguments);
    return status;
}
