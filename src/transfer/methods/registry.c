/* The one table of methods. Training, tuning, compare, the options and the help all read it. */
#include "transfer/methods/method.h"

#include <math.h>

extern const Method METHOD_ACCGEN, METHOD_ASVM, METHOD_PMT, METHOD_MMKT, METHOD_GREEDYTL, METHOD_MTSVM, METHOD_HMCA;

static const Method *const METHODS[MOST_METHODS] = {&METHOD_NONE, &METHOD_ACCGEN, &METHOD_AUTO,     &METHOD_ASVM,
                                                    &METHOD_PMT,  &METHOD_MMKT,   &METHOD_GREEDYTL, &METHOD_MTSVM,
                                                    &METHOD_HMCA, &METHOD_SVMPLUS};

const Method *method_at(size_t index) {
    return index < MOST_METHODS ? METHODS[index] : NULL;
}

const Method *method_of(const Request *request) {
    if (is_given(request->settings, OPTION_METHOD))
        return METHODS[request->settings->method];
    if (request->data->privileged)
        return &METHOD_SVMPLUS;
    return request->n_sources ? &METHOD_AUTO : &METHOD_NONE;
}

size_t method_number(const Method *method) {
    size_t index = 0;
    while (METHODS[index] != method)
        index++;
    return index;
}

size_t method_count(void) {
    return method_number(NULL);
}

double given_option(const Method *method, const Settings *settings, size_t option) {
    return settings->own[method_number(method)][option];
}

double own_option(const Method *method, const Settings *settings, size_t option) {
    double given = given_option(method, settings, option);
    return isnan(given) ? method->options[option].usual : given;
}
