#include "base/cpus.h"

#include "base/system.h"

#include <stdlib.h>

size_t cpus_allowed(void) {
    const char *setting = getenv("OMP_NUM_THREADS");
    long asked = setting ? strtol(setting, NULL, 10) : 0;
    size_t count = cpus_available();
    return asked > 0 && (size_t)asked < count ? (size_t)asked : count;
}
