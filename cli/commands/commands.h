#ifndef ACCGEN_CLI_COMMANDS_COMMANDS_H
#define ACCGEN_CLI_COMMANDS_COMMANDS_H

#include "base/arguments.h"

extern const Command TRAIN, PREDICT, SCALE, COMPARE, EXPLAIN, CHECK;

#endif
