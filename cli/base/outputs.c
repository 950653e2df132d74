#include "base/outputs.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_standard_output(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool folder_has_model(const char *folder, const struct stat *file) {
    DIR *entries = opendir(folder);
    bool found = false;
    for (const struct dirent *entry; entries && !found && (entry = readdir(entries));) {
        char path[PATH_MAX];
        struct stat status;
        accgen_model *model = NULL;
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        found = entry->d_name[0] != '.' && stat(path, &status) == 0 && is_same_file(&status, file) &&
                accgen_model_load(path, NULL, &model, NULL) == ACCGEN_OK;
        accgen_model_free(model);
    }
    if (entries)
        closedir(entries);
    return found;
}

static bool is_read(const struct stat *file, const char *input) {
    struct stat status;
    if (!S_ISREG(file->st_mode) || (strcmp(input, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(input, &status)) != 0)
        return false;
    return S_ISDIR(status.st_mode) ? folder_has_model(input, file) : is_same_file(&status, file);
}

bool spares_input(const char *output, const char *input) {
    struct stat file;
    if (!input)
        return true;
    if (fstat(STDERR_FILENO, &file) == 0 && is_read(&file, input))
        return false; /* a complaint would be written to it */
    if (fstat(STDOUT_FILENO, &file) == 0 && is_read(&file, input))
        return complain("standard output goes to an input, %s; send it elsewhere", input);
    return !output || is_standard_output(output) || stat(output, &file) != 0 || !is_read(&file, input) ||
           complain("%s is an input, and would be overwritten; name another output", output);
}

bool can_write(const char *path, const char *kind) {
    struct stat status;
    if (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)) /* its reader would take the trial for the end */
        return true;
    accgen_output *output;
    accgen_error error;
    bool ok = accgen_output_open(path, &output, &error) == ACCGEN_OK;
    accgen_output_free(output);
    return ok || complain("can't save %s to file %s: %s", kind, path, error.message);
}

bool write_printed(Console *console, accgen_output *output, void (*print)(const void *context, FILE *out),
                   const void *context) {
    char *bytes = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&bytes, &size);
    if (!text)
        return complain("out of memory");
    print(context, text);
    bool whole = !ferror(text);
    bool ok = fclose(text) == 0 && whole && bytes
                  ? succeeded(console, accgen_output_write(output, bytes, size, &console->error))
                  : complain("out of memory");
    free(bytes);
    return ok;
}
