#include "base/arguments.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_INDENT = 24, MOST_FLAGS = 96 };
/* What getopt_long returns, beside letters. */
enum { A_FILE = 1, LONG_FLAG = 256 };

typedef enum { ARGUMENTS_GOOD, ARGUMENTS_BAD, ARGUMENTS_NEED_USAGE, ARGUMENTS_ASK_HELP } Arguments;

/* The command's flags as getopt_long takes them. Flag i returns its letter, or LONG_FLAG + i. */
typedef struct {
    int argc;
    char **argv;
    size_t count;
    const Flag *flags[MOST_FLAGS];
    char letters[2 * MOST_FLAGS + 3];
    struct option longs[MOST_FLAGS + 1];
} Parser;

static const Flag HELP = {"--help"};

static void add_flag(Parser *parser, const Flag *flag) {
    struct option *next = parser->longs;
    while (next->name)
        next++;
    int values = !flag->value ? no_argument : *flag->value == '[' ? optional_argument : required_argument;
    if (flag->name[1] == '-')
        *next = (struct option){flag->name + 2, values, NULL, LONG_FLAG + (int)parser->count};
    else
        snprintf(strchr(parser->letters, '\0'), 3, flag->value ? "%c:" : "%c", flag->name[1]);
    parser->flags[parser->count++] = flag;
}

static const Flag *flag_of(const Parser *parser, int code) {
    for (size_t i = 0; i < parser->count; i++)
        if (code == LONG_FLAG + (int)i || code == parser->flags[i]->name[1])
            return parser->flags[i];
    return &HELP;
}

/* getopt_long takes any unique prefix, but a later version's flags could make that ambiguous. */
static bool is_spelt_out(const Parser *parser, const Flag *flag) {
    const char *word = parser->argv[optind - 1];
    if (flag->value && optarg == word)
        word = parser->argv[optind - 2];
    return strcspn(word, "=") == strlen(flag->name) ||
           complain("Unknown option: %s (did you mean %s?)", word, flag->name);
}

static bool take_flag(const Parser *parser, Console *console, const Flag *flag) {
    GivenFlag *given = &console->flags[console->n_flags++];
    *given = (GivenFlag){flag, flag->value ? optarg : "1"};
    const char *next = optind < parser->argc ? parser->argv[optind] : "";
    if (!given->value)
        given->value = strcmp(next, "yes") == 0 || strcmp(next, "no") == 0 ? parser->argv[optind++] : "yes";
    if (flag->value && strchr(flag->value, ' ')) {
        if (optind == parser->argc)
            return complain("%s needs another value", flag->name);
        given->second = parser->argv[optind++];
    }
    console->form.table_flag = flag->needs_table ? flag->name : console->form.table_flag;
    return flag->take ? flag->take(console, given) : !flag->option || set_option(console, flag->option, given->value);
}

/* C libraries differ on words that are no flags, and on "-" above all. So getopt_long never meets one. */
static int next_word(const Parser *parser) {
    const char *word = optind < parser->argc ? parser->argv[optind] : NULL;
    if (!word || (word[0] == '-' && word[1]))
        return getopt_long(parser->argc, parser->argv, parser->letters, parser->longs, NULL);
    optarg = parser->argv[optind++];
    return A_FILE;
}

static Arguments read_words(const Parser *parser, Console *console) {
    for (int code; (code = next_word(parser)) != -1;) {
        if (code == '?' && optopt > 0 && optopt < LONG_FLAG)
            fprintf(stderr, "Unknown option: -%c\n", optopt);
        else if (code == '?' || code == ':')
            fprintf(stderr, code == '?' ? "Unknown option: %s\n" : "%s needs a value\n", parser->argv[optind - 1]);
        if (code == '?' || code == ':')
            return ARGUMENTS_NEED_USAGE;
        if (code == A_FILE)
            console->files[console->n_files++] = optarg;
        else if ((code >= LONG_FLAG && !is_spelt_out(parser, flag_of(parser, code))) ||
                 !take_flag(parser, console, flag_of(parser, code)))
            return ARGUMENTS_BAD;
        else if (flag_of(parser, code) == &HELP)
            return ARGUMENTS_ASK_HELP;
    }
    while (optind < parser->argc) /* after "--" */
        console->files[console->n_files++] = parser->argv[optind++];
    return ARGUMENTS_GOOD;
}

static Arguments read_arguments(const Command *command, int argc, char **argv, Console *console) {
    Parser parser = {argc, argv, .letters = "+:"}; /* the plus keeps the words in their order */
    for (const FlagGroup *group = command->groups; group->flags; group++)
        for (const Flag *flag = group->flags; flag->name; flag++)
            add_flag(&parser, flag);
    add_flag(&parser, &HELP);
    Arguments state = read_words(&parser, console);
    if (state != ARGUMENTS_GOOD ||
        (console->n_files >= command->least_files && console->n_files <= command->most_files))
        return state;
    if (argc > 1)
        complain("too %s file names", console->n_files < command->least_files ? "few" : "many");
    return ARGUMENTS_NEED_USAGE;
}

void print_flag(const Flag *flag) {
    char head[64], help[512];
    snprintf(head, sizeof head, "%s %s", flag->name, flag->value ? flag->value : "");
    accgen_option_help(flag->option, help, sizeof help);
    print_wrapped(printf("  %-*s ", HELP_INDENT - 3, head), HELP_INDENT, flag->help ? flag->help : help);
}

static void print_usage(const Command *command) {
    printf("Usage: accgen %s [options] %s\n", command->name, command->usage);
    for (const FlagGroup *group = command->groups; group->flags && group->heading; group++) {
        printf("\n%s:\n", group->heading);
        for (const Flag *flag = group->flags; flag->name; flag++)
            print_flag(flag);
        if (group->print_more)
            group->print_more();
    }
}

int command_run(const Command *command, int argc, char **argv) {
    Console console;
    size_t letters = 0; /* each may be a flag */
    for (int i = 0; i < argc; i++)
        letters += strlen(argv[i]) + 1;
    Arguments state = console_open(&console, letters) ? read_arguments(command, argc, argv, &console) : ARGUMENTS_BAD;
    if (state == ARGUMENTS_NEED_USAGE || state == ARGUMENTS_ASK_HELP)
        print_usage(command);
    bool ok = state == ARGUMENTS_GOOD ? command->run(&console) : state == ARGUMENTS_ASK_HELP;
    console_close(&console);
    return ok ? console.exit_code : 1;
}

const GivenFlag *flag_given(const Console *console, const char *name) {
    for (size_t i = console->n_flags; i-- > 0;)
        if (strcmp(console->flags[i].flag->name, name) == 0)
            return &console->flags[i];
    return NULL;
}

const char *flag_value(const Console *console, const char *name) {
    const GivenFlag *given = flag_given(console, name);
    return given ? given->value : NULL;
}

bool set_option(Console *console, const char *name, const char *value) {
    return succeeded(console, accgen_options_set(console->options, name, value, &console->error));
}

bool take_quiet(Console *console, const GivenFlag *given) {
    (void)given;
    return console->quiet = true;
}

bool parse_number(const char *flag, const char *text, double *number) {
    char *end;
    return !text || (isfinite(*number = strtod(text, &end)) && end > text && !*end) ||
           complain("%s takes a finite number, not '%s'", flag, text);
}

bool parse_whole(const char *flag, const char *text, long least, long most, long *number) {
    char *end;
    return !text || ((*number = strtol(text, &end, 10)) >= least && *number <= most && end > text && !*end) ||
           complain("%s takes a whole number from %ld to %ld, not '%s'", flag, least, most, text);
}
