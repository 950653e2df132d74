#include "base/settings.h"

const char *const SVM_TYPE_NAMES[] = {"c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr", NULL};
