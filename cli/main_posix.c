#include "cli/command.h"

int main(int argc, char **argv) { return cli_run_command(argc, argv, stdout, stderr); }
