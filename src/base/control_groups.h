/* Linux's limits on a process's share of the CPUs, as containers set them. */
#ifndef ACCGEN_BASE_CONTROL_GROUPS_H
#define ACCGEN_BASE_CONTROL_GROUPS_H

/* The least quota, in CPUs, of the groups that the file `memberships` lists and of those above them. 0 for none.
 * The groups' folders are under `root`. */
long cpus_of_groups(const char *memberships, const char *root);

#endif
