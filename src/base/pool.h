/* Threads that belong to one call. They start with the first job that has more than one task.
 * A task may open a job of its own, which idle threads then join: so many small pairs run side by side, and the last
 * large one gets every thread. */
#ifndef ACCGEN_BASE_POOL_H
#define ACCGEN_BASE_POOL_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef void (*Task)(void *context, size_t index);
typedef struct Job Job;

typedef struct {
    size_t wanted; /* threads, the caller's included; 0 for all that are allowed */
    pthread_t *workers;
    size_t n_workers;
    bool started, closing;
    Job *jobs; /* oldest first */
    atomic_uint changes;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    void (*while_waiting)(void *context); /* runs now and then on a caller that waits for the workers */
    void *context;
} Pool;

/* 0 threads means as many as the CPUs allow. */
void pool_open(Pool *pool, size_t threads, void (*while_waiting)(void *), void *context);
void pool_close(Pool *pool);

/* Runs task(context, i) for every i < count, starting them in order, and waits for all. */
void pool_run(Pool *pool, size_t count, Task task, void *context);

#endif
