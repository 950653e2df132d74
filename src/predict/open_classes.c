#include "predict/open_classes.h"

#include "predict/threshold.h"

static bool has_two_classes(const Dataset *data, int32_t *labels) {
    size_t count = 0;
    for (size_t r = 0; data->labels && r < data->count; r++) {
        double label = data->labels[r];
        if (isnan(label) || (count > 0 && label == labels[0]) || (count > 1 && label == labels[1]))
            continue;
        if (count == 2 || label != floor(label) || fabs(label) > INT32_MAX)
            return false;
        labels[count++] = (int32_t)label;
    }
    return count == 2;
}

const Model *model_in_classes_of(Run *run, Arena *arena, const Model *model, const Dataset *data) {
    int32_t found[2];
    if (!model_is_published(model) || !model->has_class_functions || model->n_classes != 2 ||
        !has_two_classes(data, found))
        return model;
    size_t event = class_with_label(found, 2, model->labels[1]);
    bool is_named = model->names.count > 0, has_other = class_with_label(found, 2, model->labels[0]) != NO_CLASS;
    Model *view = model_view(arena, model);
    int32_t *labels = arena_copy(arena, found, 2, sizeof *labels);
    if (!run_granted(run, arena) || (event == NO_CLASS ? is_named : has_other))
        return model;
    view->labels = labels;
    view->names = data->names;
    event = is_named ? event : class_that_sorts_last(view);
    labels[0] = found[1 - event];
    labels[1] = found[event];
    if (!is_named)
        run_say(run, ACCGEN_EVENT_WARNING,
                "the coefficients are taken to be for the class '%.60s'; if they are not, head them P(%.60s)",
                spell(&view->names, labels[1]).text, spell(&view->names, labels[0]).text);
    return view;
}
