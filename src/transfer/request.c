#include "transfer/request.h"

bool request_suit_type(Run *run, Arena *arena, Request *request) {
    int type = request->settings->type;
    Dataset *data = arena_copy(arena, request->data, 1, sizeof *data);
    Source *sources = arena_copy(arena, request->sources, request->n_sources, sizeof *sources);
    if (!run_granted(run, arena))
        return false;
    data->has_no_classes = !type_is_classifier(type);
    data->names = data->has_no_classes ? (Names){0} : data->names;
    for (Source *source = sources; source < sources + request->n_sources; source++) {
        if (source_awaits_data(source) && !source_read_scores(run, arena, type, data, source))
            return false;
        if (!data->has_no_classes && request->settings->maps.count == 0 &&
            !source_name_classes(run, arena, data, source))
            return false;
        source->flaw = types_agree(type, (int)source->type) ? source->flaw : SOURCE_OTHER_TYPE;
    }
    request->data = data;
    request->sources = sources;
    return true;
}

int type_of_unlabelled(const Settings *settings, const Source *sources, size_t count) {
    int type = settings->type;
    for (size_t s = 0; !settings->given[OPTION_TYPE] && s < count; s++)
        type = s == 0 || (int)sources[s].type < type ? (int)sources[s].type : type;
    return type_is_classifier(type) ? SVM_C_SVC : type;
}
