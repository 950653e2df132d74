#include "train/check.h"

#include "transfer/labels.h"
#include "transfer/measure/warnings.h"

#include <math.h>
#include <stdio.h>

const char *method_objection(const Request *request, const Classes *classes, size_t divisor, char *room, size_t size) {
    const Method *method = method_of(request);
    const Settings *settings = request->settings;
    if (type_objection(request))
        return type_objection(request);
    if (isinf(settings->cost) && settings->type == SVM_C_SVC &&
        (method != &METHOD_NONE || settings->tune || settings->cost_grid || settings->gamma_grid ||
         settings->starts_from_sources))
        return "a hard margin (C = inf) is for a plain SVM, with no tuning and no start from sources";
    size_t largest = 0, second = 0;
    for (size_t c = 0; c < classes->count; c++) {
        second = larger_size(second, smaller_size(largest, class_size(classes, c)));
        largest = larger_size(largest, class_size(classes, c));
    }
    if (method->most_rows == 0 || largest + second <= method->most_rows / divisor)
        return method->objection ? method->objection(request) : NULL;
    snprintf(room, size, "its time grows with the cube of the rows, and two classes have %zu, where it takes %zu",
             largest + second, method->most_rows / divisor);
    return room;
}

static bool check_classes(Run *run, const Request *request, const Classes *classes) {
    const Settings *settings = request->settings;
    bool transfers = request->n_sources > 0 && (method_of(request) != &METHOD_NONE || settings->keep);
    bool keeps = transfers && keeps_classes(settings, method_judges_classes(method_of(request)));
    char room[160];
    const char *objection = method_objection(request, classes, 1, room, sizeof room);
    if (objection)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "the method %s cannot train here: %s", method_of(request)->name,
                        objection);
    if (request->data->privileged && method_of(request) != &METHOD_SVMPLUS && !request->in_fold)
        run_say(run, ACCGEN_EVENT_WARNING, "only the method svmplus uses privileged features");
    if ((settings->blend > 1 || settings->max_vectors) && settings->kernel == KERNEL_PRECOMPUTED)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "means need the rows' features, which a precomputed kernel lacks");
    if (settings->vectors_are_weights && settings->kernel != KERNEL_LINEAR)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT, "only a model with the linear kernel (-t 0) has weights");
    if (transfers && settings->kernel == KERNEL_PRECOMPUTED)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "transfer needs the rows' features, which a precomputed kernel lacks");
    if (request->data->has_no_classes)
        return true;
    for (size_t i = 0; i < settings->weights.count; i++)
        if (class_with_label(classes->labels, classes->count, settings->weights.items[i].label) == NO_CLASS && !keeps &&
            settings->weights.items[i].value > 0)
            run_say(run, ACCGEN_EVENT_WARNING, "class label %s specified in weight is not found",
                    settings->weights.items[i].label_text);
    if (request->n_sources == 0 && (settings->keep || settings->starts_from_sources || settings->maps.count))
        run_say(run, ACCGEN_EVENT_WARNING, "--keep, --map and --start do nothing without sources (--from)");
    if (transfers && !report_classes(run, request, classes, keeps))
        return false;
    if (classes->count > 1 || keeps)
        return true;
    if (transfers)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "the data has only the class %s, and transfer needs two (--keep adds those of the sources)",
                        spell_label(request, classes->labels[0]).text);
    run_say(run, ACCGEN_EVENT_WARNING, "training data in only one class. The model always predicts %s.",
            spell_label(request, classes->labels[0]).text);
    return true;
}

bool check_request(Run *run, const Request *request) {
    Arena arena = {0};
    Classes classes;
    size_t *order;
    bool ok = classes_group(run, &arena, request->data, &classes, &order) && check_classes(run, request, &classes) &&
              check_type(run, request);
    if (ok && request->n_sources > 0 && method_of(request) != &METHOD_NONE && !method_of(request)->ignores_columns)
        ok = check_column_units(run, request) && (request->in_fold || request->settings->type == SVM_ONE_CLASS ||
                                                  overlap_find(run, &arena, request, request->data));
    arena_free(&arena);
    return ok;
}
