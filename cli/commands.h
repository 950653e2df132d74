/* Each command takes the arguments from its own name on, and returns the exit code. */
#ifndef ACCGEN_CLI_COMMANDS_H
#define ACCGEN_CLI_COMMANDS_H

int train_command(int argc, char **argv);
int predict_command(int argc, char **argv);
int scale_command(int argc, char **argv);
int compare_command(int argc, char **argv);
int explain_command(int argc, char **argv);

#endif
