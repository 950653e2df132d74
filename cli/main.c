
#include "commands/commands.h"

#include <string.h>

static const Command *const COMMANDS[] = {&TRAIN,   &PREDICT, &ASSESS, &SCALE,   &COMPARE,
                                          &EXPLAIN, &CHECK,   &ADAPT,  &SUGGEST, &EXPORT};
enum { N_COMMANDS = sizeof COMMANDS / sizeof(const Command *) };

static int usage(int code) {
    puts("Usage: accgen COMMAND [options] ...\n\nSupport vector machines that learn from earlier models.\n");
    for (size_t i = 0; i < N_COMMANDS; i++)
        printf("  %-9s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    puts("\n'accgen COMMAND --help' lists a command's options, and 'accgen --version' the version.");
    return code;
}

static int dispatch(int argc, char **argv) {
    const char *program = argc > 0 ? base_name(argv[0]) : "", *word = argc > 1 ? argv[1] : NULL;
    for (size_t i = 0; i < N_COMMANDS; i++)
        if (strncmp(program, "accgen-", 7) == 0 && is_program_name(program + 7, COMMANDS[i]->name))
            return command_run(COMMANDS[i], argc, argv);
    if (!word)
        return usage(1);
    for (size_t i = 0; i < N_COMMANDS; i++)
        if (strcmp(word, COMMANDS[i]->name) == 0)
            return command_run(COMMANDS[i], argc - 1, argv + 1);
    if (strcmp(word, "--version") == 0) {
        printf("accgen %s (%s)\n", accgen_version(), accgen_simd() ? accgen_simd() : "ACCGEN_SIMD cannot run here");
        return 0;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        return usage(0);
    complain("there is no command '%s'", word);
    return usage(1);
}

int main(int argc, char **argv) {
    system_start();
    int code = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && code == 0)
        code = !complain("can't write to standard output");
    system_end();
    return code;
}
