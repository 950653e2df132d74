/* A command's flags. One table drives both the parser and the help. */
#ifndef ACCGEN_CLI_BASE_ARGUMENTS_H
#define ACCGEN_CLI_BASE_ARGUMENTS_H

#include "base/console.h"

struct Flag {
    const char *name;   /* with its dashes */
    const char *value;  /* for the help: a word for each value, in brackets if it may be left out; or NULL */
    const char *option; /* the library's option that it sets, or NULL */
    const char *help;   /* NULL for the option's own */
    bool (*take)(Console *console, const GivenFlag *given); /* or NULL: acts on it as it is read, instead */
    bool needs_table;
};

typedef struct {
    const char *heading; /* NULL for flags that the help leaves out */
    const Flag *flags;   /* up to one without a name */
    void (*print_more)(void);
} FlagGroup;

typedef struct {
    const char *name, *summary, *usage;
    const FlagGroup *groups; /* up to one without flags */
    size_t least_files, most_files;
    bool (*run)(Console *console);

} Command;

/* Reads the arguments, which start with the command's name, and runs it. Returns the exit code. */
int command_run(const Command *command, int argc, char **argv);

/* The last time that a flag was given, or NULL; and its first value, which is "1" if it takes none. */
const GivenFlag *flag_given(const Console *console, const char *name);
const char *flag_value(const Console *console, const char *name);

bool set_option(Console *console, const char *name, const char *value);
bool take_quiet(Console *console, const GivenFlag *given);

/* These complain, naming the flag, unless the text is wholly such a number. NULL leaves *number as it is. */
bool parse_number(const char *flag, const char *text, double *number);
bool parse_whole(const char *flag, const char *text, long least, long most, long *number);

/* Prints a line of the help, wrapped to the page. */
void print_flag(const Flag *flag);

#endif
