/* Reading a command line. */
#ifndef ACCGEN_CLI_ARGUMENTS_H
#define ACCGEN_CLI_ARGUMENTS_H

#include "console.h"

#include <getopt.h>

typedef enum { ARGUMENTS_GOOD, ARGUMENTS_BAD, ARGUMENTS_NEED_USAGE, ARGUMENTS_ASK_HELP } Arguments;

/* Long flags without a letter. FLAG_OPTION sets the library's option of the flag's name, and so does FLAG_TABLE. */
enum { FLAG_HELP = 256, FLAG_OPTION, FLAG_TABLE, FLAG_FORMAT, FLAG_DELIMITER, FLAG_HEADER, FLAG_OWN };

typedef struct {
    int argc;
    char **argv;
    const char *letters; /* as for getopt, starting with ':' */
    const struct option *flags;
    /* Takes a flag that is a letter, or from FLAG_OWN on. */
    Arguments (*take)(void *command, int flag, const char *value);
    int least_files, most_files;
    void (*usage)(void);
} Syntax;

/* Reads the flags, and leaves the files from argv[optind] on. If the command is not to go on, returns false with its
 * exit code in *code. */
bool arguments_read(const Syntax *syntax, Console *console, void *command, int *code);

/* For a flag with two values: the argument after its first, or NULL with a complaint. */
const char *arguments_second_value(const Syntax *syntax, const char *flag);

static inline Arguments good_if(bool ok) {
    return ok ? ARGUMENTS_GOOD : ARGUMENTS_BAD;
}

/* These complain, naming the flag, unless the text is wholly such a number. */
bool parse_number(const char *flag, const char *text, double *number);
bool parse_whole(const char *flag, const char *text, long least, long most, long *number);

/* Prints a flag's help, wrapped to 80 columns. */
void print_flag(const char *flag, const char *help);
/* The same with the help of a library option. */
void print_option(const char *flag, const char *option);

#endif
