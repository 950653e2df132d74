#include "base/pool.h"

#include "base/cpus.h"
#include "base/spin.h"
#include "base/system.h"

#include <stdlib.h>
#include <time.h>

/* Jobs follow each other within microseconds, and waking a thread takes longer than that. */
enum { SPINS_BEFORE_SLEEP = 4000, SLEEP_NANOSECONDS = 50000000 };

struct Job {
    Task task;
    void *context;
    size_t count, started, finished;
    Job *next;
};

/* All static functions below are entered and left with the lock held. */

static void announce(Pool *pool) {
    atomic_fetch_add(&pool->changes, 1);
    pthread_cond_broadcast(&pool->changed);
}

static void await_change(Pool *pool) {
    unsigned seen = atomic_load(&pool->changes);
    pthread_mutex_unlock(&pool->lock);
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP && atomic_load(&pool->changes) == seen; spin++)
        spin_once();
    lock_eagerly(&pool->lock);
    if (atomic_load(&pool->changes) == seen) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        long nanoseconds = until.tv_nsec + SLEEP_NANOSECONDS;
        until.tv_sec += nanoseconds / 1000000000;
        until.tv_nsec = nanoseconds % 1000000000;
        pthread_cond_timedwait(&pool->changed, &pool->lock, &until);
    }
}

static void run_next_task(Pool *pool, Job *job) {
    size_t index = job->started++;
    pthread_mutex_unlock(&pool->lock);
    job->task(job->context, index);
    lock_eagerly(&pool->lock);
    if (++job->finished == job->count)
        announce(pool);
}

static void help_or_wait(Pool *pool) {
    Job *job = pool->jobs;
    while (job && job->started == job->count)
        job = job->next;
    if (job)
        run_next_task(pool, job);
    else
        await_change(pool);
}

static void *work(void *argument) {
    Pool *pool = argument;
    LocaleSwitch locale;
    bool is_ready = locale_use_c(&locale);
    lock_eagerly(&pool->lock);
    while (is_ready && !pool->closing)
        help_or_wait(pool);
    pthread_mutex_unlock(&pool->lock);
    locale_restore(&locale);
    return NULL;
}

/* Results do not depend on the number of threads, so one that fails to start is no error. */
static void start_workers(Pool *pool) {
    pool->started = true;
    size_t count = (pool->wanted ? pool->wanted : cpus_allowed()) - 1;
    pool->workers = count ? calloc(count, sizeof *pool->workers) : NULL;
    while (pool->workers && pool->n_workers < count && thread_start(&pool->workers[pool->n_workers], work, pool))
        pool->n_workers++;
}

static Job **link_to(Pool *pool, const Job *job) {
    Job **link = &pool->jobs;
    while (*link != job)
        link = &(*link)->next;
    return link;
}

void pool_run(Pool *pool, size_t count, Task task, void *context) {
    if (count <= 1) {
        if (count == 1)
            task(context, 0);
        return;
    }
    Job job = {.task = task, .context = context, .count = count};
    lock_eagerly(&pool->lock);
    if (!pool->started)
        start_workers(pool);
    bool outermost = !pool->jobs;
    *link_to(pool, NULL) = &job;
    announce(pool);
    while (job.finished < count) {
        if (job.started < count) {
            run_next_task(pool, &job);
        } else if (outermost) {
            /* Only here are all other jobs descendants, which cannot wait for a lock that this thread holds. */
            help_or_wait(pool);
            pthread_mutex_unlock(&pool->lock);
            pool->while_waiting(pool->context);
            lock_eagerly(&pool->lock);
        } else {
            await_change(pool);
        }
    }
    *link_to(pool, &job) = job.next;
    pthread_mutex_unlock(&pool->lock);
}

void pool_open(Pool *pool, size_t threads, void (*while_waiting)(void *), void *context) {
    *pool = (Pool){.wanted = threads, .while_waiting = while_waiting, .context = context};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
}

void pool_close(Pool *pool) {
    lock_eagerly(&pool->lock);
    pool->closing = true;
    announce(pool);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->n_workers; i++)
        pthread_join(pool->workers[i], NULL);
    free(pool->workers);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
}
