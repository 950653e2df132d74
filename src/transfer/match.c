#include "transfer/match.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool match_source(Arena *arena, const Model *model, const Classes *classes, Match *match) {
    const Term *term = model->terms;
    size_t count = term->kernel.kind == KERNEL_PRECOMPUTED ? 0 : term->count, listed = 0;
    *match = (Match){.model = model};
    match->target_of = arena_buffer(arena, model->n_classes, sizeof(size_t));
    match->starts = arena_array(arena, classes->count + 1, sizeof(size_t));
    match->vectors = arena_buffer(arena, count, sizeof(size_t));
    match->class_of = arena_buffer(arena, count, sizeof(size_t));
    match->rows = arena_buffer(arena, count, sizeof(Row));
    if (arena->failed)
        return false;
    for (size_t own = 0; own < model->n_classes; own++)
        match->target_of[own] = class_with_label(classes->labels, classes->count, model->labels[own]);
    for (size_t c = 0; count > 0 && c < classes->count; c++) {
        for (size_t own = 0; own < model->n_classes; own++) {
            for (size_t v = term->starts[own]; match->target_of[own] == c && v < term->starts[own + 1]; v++) {
                match->vectors[listed] = v;
                match->class_of[listed] = own;
                match->rows[listed++] = term->vectors[v];
            }
        }
        match->starts[c + 1] = listed;
        match->shared += match_size(match, c) > 0;
    }
    return true;
}

Match *match_sources(Run *run, Arena *arena, const Request *request, const Classes *classes) {
    Match *matches = arena_array(arena, request->n_sources, sizeof *matches);
    for (size_t s = 0; s < request->n_sources && !arena->failed; s++)
        match_source(arena, request->sources[s].model, classes, &matches[s]);
    return run_granted(run, arena) ? matches : NULL;
}

Outcome match_outcome(const Match *match) {
    if (match->model->terms->kernel.kind == KERNEL_PRECOMPUTED)
        return SOURCE_NO_VECTORS;
    return match->shared < 2 ? SOURCE_FEW_CLASSES : SOURCE_USED;
}

double match_strength(const Match *match, size_t listed, size_t against) {
    const Model *model = match->model;
    double strength = 0;
    for (size_t other = 0; other < model->n_classes; other++)
        if (match->target_of[other] == against)
            strength += fabs(term_coefficient(model->terms, model->n_classes, match->vectors[listed],
                                              match->class_of[listed], other));
    return strength;
}

enum { MOST_LABELS_SHOWN = 20 };

typedef struct {
    size_t count, length;
    char text[MOST_LABELS_SHOWN * 12 + 8];
} LabelList;

static void list_label(LabelList *list, int32_t label) {
    size_t room = sizeof list->text - list->length;
    if (list->count < MOST_LABELS_SHOWN)
        list->length += (size_t)snprintf(list->text + list->length, room, " %d", label);
    else
        snprintf(list->text + list->length, room, " ...");
    list->count++;
}

static const char *text_of(const LabelList *list) {
    return list->count ? list->text : " none";
}

static void say_classes(Run *run, const Classes *classes, const int32_t *known, size_t n_known) {
    LabelList shared = {0}, fresh = {0}, lost = {0};
    for (size_t c = 0; c < classes->count; c++) {
        bool is_known = bsearch(&classes->labels[c], known, n_known, sizeof *known, compare_int32) != NULL;
        list_label(is_known ? &shared : &fresh, classes->labels[c]);
    }
    for (size_t i = 0; i < n_known; i++)
        if ((i == 0 || known[i] != known[i - 1]) &&
            class_with_label(classes->labels, classes->count, known[i]) == NO_CLASS)
            list_label(&lost, known[i]);
    run_say(run, ACCGEN_EVENT_NOTE, "classes shared:%s; new:%s; source-only:%s", text_of(&shared), text_of(&fresh),
            text_of(&lost));
    if (lost.count)
        run_say(run, ACCGEN_EVENT_WARNING, "the new model will not know these source-only classes:%s", lost.text);
}

bool report_classes(Run *run, const Request *request, const Classes *classes) {
    Arena arena = {0};
    size_t total = 0, count = 0;
    for (size_t s = 0; s < request->n_sources; s++)
        total += request->sources[s].model->n_classes;
    int32_t *known = arena_buffer(&arena, total, sizeof *known);
    if (run_granted(run, &arena)) {
        for (size_t s = 0; s < request->n_sources; s++)
            for (size_t own = 0; own < request->sources[s].model->n_classes; own++)
                known[count++] = request->sources[s].model->labels[own];
        qsort(known, count, sizeof *known, compare_int32);
        say_classes(run, classes, known, count);
    }
    arena_free(&arena);
    return run_ok(run);
}
