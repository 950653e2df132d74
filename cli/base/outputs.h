/* Where a command writes. The checks are made before its work starts. */
#ifndef ACCGEN_CLI_BASE_OUTPUTS_H
#define ACCGEN_CLI_BASE_OUTPUTS_H

#include "base/console.h"

bool is_standard_output(const char *path);

/* Complains if `output`, standard output or standard error is the file `input`, or a model in that folder.
 * Either path may be NULL. */
bool spares_input(const char *output, const char *input);

/* Tries the file, and leaves it as it was. A complaint starts with "can't save KIND to file". */
bool can_write(const char *path, const char *kind);

/* Writes what `print` prints. */
bool write_printed(Console *console, accgen_output *output, void (*print)(const void *context, FILE *out),
                   const void *context);

#endif
