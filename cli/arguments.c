#include "arguments.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_INDENT = 24 };

/* getopt_long takes any unique prefix, but a later version's flags could make that ambiguous. */
static bool is_spelt_out(const Syntax *syntax, const struct option *flag) {
    const char *word = syntax->argv[optind - 1];
    if (flag->has_arg && optarg == word)
        word = syntax->argv[optind - 2];
    if (strcspn(word + 2, "=") == strlen(flag->name))
        return true;
    return complain("Unknown option: %s (did you mean --%s?)", word, flag->name);
}

static Arguments set_named_option(Console *console, const struct option *flag) {
    char name[64];
    snprintf(name, sizeof name, "%s", flag->name);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return good_if(
        succeeded(console, accgen_options_set(console->options, name, optarg ? optarg : "1", &console->error)));
}

static bool is_among(const char *word, const char *a, const char *b) {
    return word && (strcmp(word, a) == 0 || strcmp(word, b) == 0);
}

static Arguments take_shared_flag(const Syntax *syntax, Console *console, const struct option *flag) {
    DataForm *form = &console->form;
    if (flag->val == FLAG_FORMAT) {
        form->format = strcmp(optarg, "libsvm") == 0 ? FORMAT_LIBSVM
                       : strcmp(optarg, "arff") == 0 ? FORMAT_ARFF
                                                     : FORMAT_TABLE;
        return good_if(form->format != FORMAT_TABLE || strcmp(optarg, "table") == 0 || is_among(optarg, "csv", "tsv") ||
                       complain("--format takes libsvm, table or arff, not '%s'", optarg));
    }
    if (flag->val != FLAG_OPTION)
        form->table_flag = flag->name;
    if (flag->val == FLAG_DELIMITER) {
        const char *mark = is_among(optarg, "tab", "\\t") ? "\t" : is_among(optarg, "space", "blank") ? " " : optarg;
        form->delimiter = *mark;
        return good_if((strlen(mark) == 1 && !strchr("\"\r\n", *mark)) ||
                       complain("--delimiter takes one character, tab or space, not '%s'", optarg));
    }
    if (flag->val == FLAG_HEADER && !optarg)
        optarg = is_among(syntax->argv[optind], "yes", "no") ? syntax->argv[optind++] : "yes";
    return set_named_option(console, flag);
}

static Arguments read_flags(const Syntax *syntax, Console *console, void *command) {
    Arguments state = ARGUMENTS_GOOD;
    while (state == ARGUMENTS_GOOD) {
        int index = -1, flag = getopt_long(syntax->argc, syntax->argv, syntax->letters, syntax->flags, &index);
        if (flag == -1)
            break;
        if (flag == '?' && optopt > 0 && optopt < FLAG_HELP) {
            fprintf(stderr, "Unknown option: -%c\n", optopt);
            state = ARGUMENTS_NEED_USAGE;
        } else if (flag == '?' || flag == ':') {
            fprintf(stderr, flag == '?' ? "Unknown option: %s\n" : "%s needs a value\n", syntax->argv[optind - 1]);
            state = ARGUMENTS_NEED_USAGE;
        } else if (index >= 0 && !is_spelt_out(syntax, &syntax->flags[index])) {
            state = ARGUMENTS_BAD;
        } else if (flag == FLAG_HELP) {
            state = ARGUMENTS_ASK_HELP;
        } else {
            state = flag > FLAG_HELP && flag < FLAG_OWN ? take_shared_flag(syntax, console, &syntax->flags[index])
                                                        : syntax->take(command, flag, optarg);
        }
    }
    return state;
}

bool arguments_read(const Syntax *syntax, Console *console, void *command, int *code) {
    Arguments state = read_flags(syntax, console, command);
    int files = syntax->argc - optind;
    if (state == ARGUMENTS_GOOD && (files < syntax->least_files || files > syntax->most_files)) {
        if (syntax->argc > 1)
            complain("too %s file names", files < syntax->least_files ? "few" : "many");
        state = ARGUMENTS_NEED_USAGE;
    }
    if (state == ARGUMENTS_NEED_USAGE || state == ARGUMENTS_ASK_HELP)
        syntax->usage();
    *code = state != ARGUMENTS_ASK_HELP;
    return state == ARGUMENTS_GOOD;
}

const char *arguments_second_value(const Syntax *syntax, const char *flag) {
    if (optind < syntax->argc)
        return syntax->argv[optind++];
    complain("%s needs another value", flag);
    return NULL;
}

bool parse_number(const char *flag, const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return (end > text && !*end && isfinite(*number)) || complain("%s takes a finite number, not '%s'", flag, text);
}

bool parse_whole(const char *flag, const char *text, long least, long most, long *number) {
    char *end;
    *number = strtol(text, &end, 10);
    return (end > text && !*end && *number >= least && *number <= most) ||
           complain("%s takes a whole number from %ld to %ld, not '%s'", flag, least, most, text);
}

void print_flag(const char *flag, const char *help) {
    print_wrapped(printf("  %-*s ", HELP_INDENT - 3, flag), HELP_INDENT, help);
}

void print_option(const char *flag, const char *option) {
    char help[512];
    accgen_option_help(option, help, sizeof help);
    print_flag(flag, help);
}
