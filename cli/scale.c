#include "commands.h"
#include "data.h"

typedef struct {
    Console console;
    Syntax syntax;
    double limits[2], label_limits[2];
    bool scales_labels;
    const char *save_path, *restore_path;
    DataFile file;
    accgen_dataset *data;
    accgen_ranges *ranges;
    accgen_output *output;
} Scale;

static void usage(void) {
    puts("Usage: accgen scale [options] DATA\n\n"
         "Writes DATA to standard output with each feature scaled to a range.\n"
         "'accgen train --scale' keeps the scaling inside the model instead.\n");
    print_flag("-l LOWER", "The lower limit. Default: -1.");
    print_flag("-u UPPER", "The upper limit. Default: 1.");
    print_flag("-y LOWER UPPER", "Scales the labels too.");
    print_flag("-s FILE", "Saves the ranges.");
    print_flag("-r FILE", "Uses saved ranges and their limits.");
    print_option("--threads N", "threads");
    print_data_flags();
}

static bool take_label_limits(Scale *scale, const char *lower) {
    const char *upper = arguments_second_value(&scale->syntax, "-y");
    scale->scales_labels = true;
    return upper && parse_number("-y", lower, &scale->label_limits[0]) &&
           parse_number("-y", upper, &scale->label_limits[1]);
}

static Arguments take_flag(void *command, int flag, const char *value) {
    Scale *scale = command;
    if (flag == 'l' || flag == 'u')
        return good_if(parse_number(flag == 'l' ? "-l" : "-u", value, &scale->limits[flag == 'u']));
    if (flag == 'y')
        return good_if(take_label_limits(scale, value));
    *(flag == 's' ? &scale->save_path : &scale->restore_path) = value;
    return good_if(!scale->save_path || !scale->restore_path || complain("cannot use -r and -s simultaneously"));
}

static bool find_ranges(Scale *scale) {
    Console *console = &scale->console;
    accgen_error *error = &console->error;
    accgen_status status = scale->restore_path
                               ? accgen_ranges_load(scale->restore_path, &scale->ranges, error)
                               : accgen_ranges_fit(scale->data, scale->limits, NULL, &scale->ranges, error);
    if (status == ACCGEN_OK && scale->scales_labels)
        status = accgen_ranges_fit_labels(scale->ranges, scale->data, scale->label_limits, error);
    return succeeded(console, status);
}

static bool run(Scale *scale, const char *data_path) {
    Console *console = &scale->console;
    accgen_error *error = &console->error;
    console->result_on_stdout = true;

    return spares_input(scale->save_path, data_path) && spares_input(NULL, scale->restore_path) &&
           (!scale->save_path || can_write(scale->save_path, "ranges")) &&
           data_open(&scale->file, console, data_path) && data_read(&scale->file, true, &scale->data) &&
           find_ranges(scale) &&
           (!scale->save_path || succeeded(console, accgen_ranges_save(scale->ranges, scale->save_path, error))) &&
           succeeded(console, accgen_output_open("-", &scale->output, error)) &&
           succeeded(console,
                     accgen_ranges_apply(scale->ranges, scale->data, console->options, scale->output, error)) &&
           succeeded(console, accgen_output_commit(scale->output, error));
}

int scale_command(int argc, char **argv) {
    static const struct option FLAGS[] = {
        {"threads", required_argument, NULL, FLAG_OPTION}, DATA_FLAGS, {"help", no_argument, NULL, FLAG_HELP}, {0}};
    Scale scale = {.syntax = {argc, argv, ":l:u:y:s:r:", FLAGS, take_flag, 1, 1, usage}, .limits = {-1, 1}};
    int code = 1;
    if (console_open(&scale.console) && arguments_read(&scale.syntax, &scale.console, &scale, &code))
        code = !run(&scale, argv[optind]);
    accgen_output_free(scale.output);
    accgen_ranges_free(scale.ranges);
    accgen_dataset_free(scale.data);
    data_close(&scale.file);
    console_close(&scale.console);
    return code;
}
