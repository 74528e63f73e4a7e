/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands. Each gets its own name as argv[0], and has a line in main.c. */
#ifndef TASKWHY_COMMANDS_H
#define TASKWHY_COMMANDS_H

int compare_main(int argc, char **argv);
int convert_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int history_main(int argc, char **argv);
int metrics_main(int argc, char **argv);
int record_main(int argc, char **argv);
int report_main(int argc, char **argv);
int run_main(int argc, char **argv);
int stacks_main(int argc, char **argv);
int stalls_main(int argc, char **argv);
int top_main(int argc, char **argv);
int version_main(int argc, char **argv);

#endif
