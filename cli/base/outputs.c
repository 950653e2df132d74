#include "base/outputs.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static bool is_same_file(FileIdentity a, FileIdentity b) {
    return a.number != 0 && a.number == b.number && a.device == b.device;
}

static bool folder_has_model(const char *folder, FileIdentity file) {
    DIR *entries = opendir(folder);
    bool found = false;
    for (const struct dirent *entry; entries && !found && (entry = readdir(entries));) {
        char path[4096];
        accgen_model *model = NULL;
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        found = entry->d_name[0] != '.' && is_same_file(identity_of_path(path), file) &&
                accgen_model_load(path, NULL, &model, NULL) == ACCGEN_OK;
        accgen_model_free(model);
    }
    if (entries)
        closedir(entries);
    return found;
}

static bool is_read(FileIdentity file, const char *input) {
    if (strcmp(input, "-") == 0)
        return is_same_file(file, identity_of_descriptor(STDIN_FILENO));
    return file.number != 0 && (is_same_file(file, identity_of_path(input)) || folder_has_model(input, file));
}

bool spares_input(const char *output, const char *input) {
    if (!input)
        return true;
    if (is_read(identity_of_descriptor(STDERR_FILENO), input))
        return false; /* a complaint would be written to it */
    if (is_read(identity_of_descriptor(STDOUT_FILENO), input))
        return complain("standard output goes to an input, %s; send it elsewhere", input);
    return !output || is_standard_output(output) || !is_read(identity_of_path(output), input) ||
           complain("%s is an input, and would be overwritten; name another output", output);
}

bool can_write(const char *path, const char *kind) {
    if (is_named_pipe(path)) /* its reader would take the trial for the end */
        return true;
    accgen_output *output;
    accgen_error error;
    bool ok = accgen_output_open(path, &output, &error) == ACCGEN_OK;
    accgen_output_free(output);
    return ok || complain("can't save %s to file %s: %s", kind, path, error.message);
}

bool write_printed(Console *console, accgen_output *output, void (*print)(const void *context, FILE *out),
                   const void *context) {
    Printed text;
    if (!printed_open(&text))
        return complain("out of memory");
    print(context, text.file);
    bool ok = printed_collect(&text)
                  ? succeeded(console, accgen_output_write(output, text.bytes, text.size, &console->error))
                  : complain("out of memory");
    printed_close(&text);
    return ok;
}
