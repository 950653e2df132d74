/* What only some types of SVM refuse, or warn of. */
#include "train/check.h"

#include "transfer/methods/registry.h"

#include <math.h>

bool find_largest_nu(Run *run, const Dataset *data, double *largest) {
    Arena arena = {0};
    Classes classes;
    size_t *order;
    double least = INFINITY, most = 0;
    bool ok = classes_group(run, &arena, data, &classes, &order);
    for (size_t c = 0; ok && c < classes.count; c++) {
        double total = 0;
        for (size_t i = classes.starts[c]; i < classes.starts[c + 1]; i++)
            total += dataset_weight(data, order[i]);
        least = fmin(least, total);
        most = fmax(most, total);
    }
    *largest = fmin(*largest, 2 * least / (least + most));
    arena_free(&arena);
    return ok;
}

bool check_nu(Run *run, double nu, double largest, const char *where) {
    double unit = pow(10, floor(log10(largest)) - 3); /* rounded down, so that it can be typed in */
    return nu <= largest * (1 + 1e-15) ||
           RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "specified nu is infeasible%s: the largest nu that works is %.4g", where,
                    floor(largest / unit * (1 + 1e-15)) * unit);
}

const char *type_objection(const Request *request) {
    const Settings *settings = request->settings;
    const Method *method = method_of(request);
    if (settings->type == SVM_C_SVC)
        return NULL;
    if (settings->type == SVM_NU_SVC &&
        (method != &METHOD_NONE || (request->n_sources > 0 && (settings->keep || settings->starts_from_sources))))
        return "learning from sources trains C-SVC (-s 0), and not nu-SVC";
    if (method != &METHOD_NONE && method != &METHOD_AUTO && method != &METHOD_CARRIED_REGRESSION &&
        method != &METHOD_AUTO_ONE_CLASS)
        return "it is for classification";
    if (settings->type != SVM_NU_SVC && (settings->keep || settings->starts_from_sources || settings->maps.count > 0))
        return "--keep, --map and --start are for classification";
    if (isinf(settings->cost) && type_is_regression(settings->type))
        return "a hard margin (C = inf) is for classification";
    if (settings->type == SVM_ONE_CLASS && (settings->tune || settings->cost_grid || settings->gamma_grid))
        return "with one class there are no errors to tune by; try -g scale";

    return NULL;
}

static bool check_values(Run *run, const Request *request) {
    const Settings *settings = request->settings;
    const Dataset *data = request->data;
    double least = INFINITY, greatest = -INFINITY;
    if (!data->labels)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the data has no values to learn");
    for (size_t r = 0; r < data->count; r++) {
        if (!(fabs(data->labels[r]) < 1e150))
            return dataset_reject(run, data, r, "the value is missing, or too large");
        least = fmin(least, data->labels[r]);
        greatest = fmax(greatest, data->labels[r]);
    }
    bool chooses_tube = (settings->tune || method_of(request)->is_automatic) && !settings->given[OPTION_EPSILON];
    if (settings->type == SVM_EPSILON_SVR && !chooses_tube && greatest > least &&
        greatest - least <= 2 * settings->epsilon)
        run_say(run, ACCGEN_EVENT_WARNING,
                "the values span only %g, which fits inside the tube of -p %g, so the model is a constant; lower -p, "
                "or give --tune",
                greatest - least, settings->epsilon);
    return true;
}

bool check_type(Run *run, const Request *request) {
    const Settings *settings = request->settings;
    double largest = 1;
    if (settings->type == SVM_C_SVC)
        return true;
    if (settings->weights.count > 0 || settings->balanced)
        run_say(run, ACCGEN_EVENT_WARNING, "class weights have no effect on %s; weights of rows do (-W)",
                SVM_TYPE_NAMES[settings->type]);
    if (settings->type != SVM_EPSILON_SVR && !(settings->nu > 0 && settings->nu <= 1))
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "nu <= 0 or nu > 1");
    if (settings->type == SVM_NU_SVC)
        return request->in_fold ||
               (find_largest_nu(run, request->data, &largest) && check_nu(run, settings->nu, largest, ""));
    return settings->type == SVM_ONE_CLASS || check_values(run, request);
}
