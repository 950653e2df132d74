
#include "transfer/methods/registry.h"

#include <math.h>

static const Method *const METHODS[MOST_METHODS] = {&METHOD_NONE, &METHOD_ACCGEN,  &METHOD_AUTO,     &METHOD_ASVM,
                                                    &METHOD_PMT,  &METHOD_MMKT,    &METHOD_GREEDYTL, &METHOD_MTSVM,
                                                    &METHOD_HMCA, &METHOD_SVMPLUS, &METHOD_CARRIED};

const Method *method_at(size_t index) {
    return index < MOST_METHODS ? METHODS[index] : NULL;
}

static const Method *method_named(const Request *request) {
    if (request->method)
        return request->method;
    if (request->settings->given[OPTION_METHOD])
        return METHODS[request->settings->method];
    if (request->data->privileged)
        return &METHOD_SVMPLUS;
    /* nu-SVC, a hard margin and a precomputed kernel are the exact SVM's alone. */
    const Settings *settings = request->settings;
    bool is_exact = settings->type == SVM_NU_SVC || isinf(settings->cost) || settings->kernel == KERNEL_PRECOMPUTED;
    return request->n_sources || (dataset_is_table(request->data) && !is_exact) ? &METHOD_AUTO : &METHOD_NONE;
}

/* The one test of that. */
static bool asks_for_svm(const Settings *settings) {
    const bool *given = settings->given;
    return given[OPTION_COST] || given[OPTION_GAMMA] || settings->cost_grid || settings->gamma_grid ||
           (settings->type == SVM_EPSILON_SVR && given[OPTION_EPSILON]) ||
           (settings->type == SVM_NU_SVR && given[OPTION_NU]) || settings->kernel != KERNEL_RBF ||
           method_option(&METHOD_AUTO, settings, AUTO_SVM_SHARE) == 1;
}

const Method *method_of(const Request *request) {
    const Method *method = method_named(request);
    const Settings *settings = request->settings;
    if ((method == &METHOD_GUESSED || method == &METHOD_GUESSED_ALONE) && asks_for_svm(settings))
        return &METHOD_CARRIED_GUESSES;
    if (method != &METHOD_AUTO && method != &METHOD_CARRIED)
        return method;
    if (settings->type == SVM_ONE_CLASS)
        return &METHOD_AUTO_ONE_CLASS;
    if (method == &METHOD_AUTO && !asks_for_svm(settings))
        return method;
    return type_is_classifier(settings->type) ? &METHOD_CARRIED : &METHOD_CARRIED_REGRESSION;
}

size_t method_number(const Method *method) {
    size_t index = 0;
    while (METHODS[index] && METHODS[index] != method)
        index++;
    return index;
}

size_t method_count(void) {
    return method_number(NULL);
}

double method_option(const Method *method, const Settings *settings, size_t index) {
    double given = settings->own[method_number(method)][index];
    return isnan(given) ? method->options[index].usual : given;
}

size_t blend_of(const Request *request) {
    const Settings *settings = request->settings;
    if (settings->given[OPTION_BLEND])
        return settings->blend;
    bool is_default_for_table = dataset_is_table(request->data) && !settings->given[OPTION_METHOD] &&
                                !request->method && !request->data->privileged;
    return (method_of(request)->blends || is_default_for_table) && settings->kernel != KERNEL_PRECOMPUTED ? USUAL_BLEND
                                                                                                          : 0;
}
