#include "transfer/request.h"

bool request_suit_type(Run *run, Arena *arena, Request *request) {
    int type = request->settings->type;
    Dataset *data = arena_copy(arena, request->data, 1, sizeof *data);
    Source *sources = arena_copy(arena, request->sources, request->n_sources, sizeof *sources);
    if (!run_granted(run, arena))
        return false;
    data->has_no_classes = !type_is_classifier(type);
    data->names = data->has_no_classes ? (Names){0} : data->names;
    for (Source *source = sources; source < sources + request->n_sources; source++)
        source->flaw = types_agree(type, (int)source->type) ? source->flaw : SOURCE_OTHER_TYPE;
    request->data = data;
    request->sources = sources;
    return true;
}
