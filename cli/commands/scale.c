#include "commands/commands.h"
#include "input/data.h"

#include <string.h>

static const Flag FLAGS[] = {{"-l", "LOWER", .help = "The lower limit. Default: -1."},
                             {"-u", "UPPER", .help = "The upper limit. Default: 1."},
                             {"-y", "LOWER UPPER", .help = "Scales the labels too."},
                             {"-s", "FILE", .help = "Saves the ranges."},
                             {"-r", "FILE", .help = "Uses saved ranges and their limits."},
                             {"--threads", "N", "threads"},
                             {0}};

static bool find_ranges(Console *console, const accgen_dataset *data, accgen_ranges **ranges) {
    accgen_error *error = &console->error;
    const char *restore_path = flag_value(console, "-r");
    const GivenFlag *labels = flag_given(console, "-y");
    double limits[2] = {-1, 1};
    bool ok = parse_number("-l", flag_value(console, "-l"), &limits[0]) &&
              parse_number("-u", flag_value(console, "-u"), &limits[1]) &&
              succeeded(console, restore_path ? accgen_ranges_load(restore_path, ranges, error)
                                              : accgen_ranges_fit(data, limits, NULL, ranges, error));
    return ok && (!labels ||
                  (parse_number("-y", labels->value, &limits[0]) && parse_number("-y", labels->second, &limits[1]) &&
                   succeeded(console, accgen_ranges_fit_labels(*ranges, data, limits, error))));
}

/* A LIBSVM file is read twice instead of being held. A table's columns depend on all of its rows. */
static bool can_stream(const DataFile *file, const char *path) {

    return file->reader && !file->sheet && strcmp(path, "-") != 0 && identity_of_path(path).number != 0;
}

static bool scale_again(Console *console, const accgen_ranges *ranges, accgen_output *output) {
    accgen_reader *reader = NULL;
    bool ok = succeeded(console, accgen_reader_open(console->files[0], console->options, &reader, &console->error)) &&
              succeeded(console, accgen_reader_scale(reader, ranges, console->options, output, &console->error));
    accgen_reader_free(reader);
    return ok;
}

static bool run(Console *console) {
    const char *save_path = flag_value(console, "-s"), *restore_path = flag_value(console, "-r");
    if (save_path && restore_path)
        return complain("cannot use -r and -s simultaneously");
    accgen_error *error = &console->error;
    DataFile file = {0};
    accgen_dataset *data = NULL;
    accgen_ranges *ranges = NULL;
    accgen_output *output = NULL;
    console->result_on_stdout = true;
    bool ok = spares_input(save_path, console->files[0]) && spares_input(NULL, console->files[0]) &&
              spares_input(NULL, restore_path) && (!save_path || can_write(save_path, "ranges")) &&
              data_open(&file, console, console->files[0]);
    bool streams = ok && can_stream(&file, console->files[0]);
    ok = ok &&
         (streams ? succeeded(console, accgen_reader_extremes(file.reader, console->options, &data, error))
                  : data_read(&file, true, &data)) &&
         find_ranges(console, data, &ranges) &&
         (!save_path || succeeded(console, accgen_ranges_save(ranges, save_path, error))) &&
         succeeded(console, accgen_output_open("-", &output, error)) &&
         (streams ? scale_again(console, ranges, output)
                  : succeeded(console, accgen_ranges_apply(ranges, data, console->options, output, error))) &&
         succeeded(console, accgen_output_commit(output, error));
    accgen_output_free(output);
    accgen_ranges_free(ranges);
    accgen_dataset_free(data);
    data_close(&file);
    return ok;
}

static const FlagGroup GROUPS[] = {{"The ranges", FLAGS}, {DATA_HEADING, DATA_FLAGS}, {0}};
static const char USAGE[] = "DATA\n\nWrites DATA to standard output with each feature scaled to a range.\n"
                            "'accgen train --scale' keeps the scaling inside the model instead.";
const Command SCALE = {"scale", "scale features to a range, as svm-scale does", USAGE, GROUPS, 1, 1, run};
