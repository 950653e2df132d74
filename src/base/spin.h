/* Waiting for another thread that is only a moment away. */
#ifndef ACCGEN_BASE_SPIN_H
#define ACCGEN_BASE_SPIN_H

#include <pthread.h>

static inline void spin_once(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

/* For a mutex that is held far more briefly than a sleeping thread takes to wake. */
static inline void lock_eagerly(pthread_mutex_t *mutex) {
    enum { TRIES_BEFORE_SLEEP = 200 };
    for (int tries = 0; tries < TRIES_BEFORE_SLEEP; tries++) {
        if (pthread_mutex_trylock(mutex) == 0)
            return;
        spin_once();
    }
    pthread_mutex_lock(mutex);
}

#endif
