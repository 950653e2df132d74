#include "transfer/labels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LABELS_SHOWN = 20 };

typedef struct {
    size_t count, length;
    bool is_cut;
    char text[MOST_LABELS_SHOWN * 14 + 8];
} LabelList;

static const char *name_of(const Request *request, int32_t label) {
    const char *name = names_find(&request->data->names, label);
    for (size_t i = 0; !name && i < request->settings->maps.count; i++)
        if (request->settings->maps.items[i].value == label)
            name = request->settings->maps.items[i].value_text;
    for (size_t s = 0; !name && s < request->n_sources; s++)
        name = names_find(&request->sources[s].names, label);
    return name;
}

Spelling spell_label(const Request *request, int32_t label) {
    return spell(&(Names){&(Name){label, name_of(request, label)}, 1, 1}, label);
}

bool name_classes(Run *run, Arena *arena, const Request *request, Plan *plan) {
    for (size_t c = 0; c < plan->classes.count; c++) {
        int32_t label = plan->classes.labels[c];
        const char *name = c < plan->n_own_classes ? names_find(&request->data->names, label) : name_of(request, label);
        if (name && strcmp(name, spell(&(Names){0}, label).text) != 0)
            names_add(&plan->names, arena, label, name);
    }
    return run_granted(run, arena);
}

static void list_label(LabelList *list, const Request *request, int32_t label) {
    size_t room = sizeof list->text - list->length;
    Spelling spelling = spell_label(request, label);
    if (list->count++ < MOST_LABELS_SHOWN && !list->is_cut && strlen(spelling.text) + 8 < room) {
        list->length += (size_t)snprintf(list->text + list->length, room, " %s", spelling.text);
    } else {
        snprintf(list->text + list->length, room, " ...");
        list->is_cut = true;
    }
}

static const char *text_of(const LabelList *list) {
    return list->count ? list->text : " none";
}

static size_t sort_distinct(int32_t *labels, size_t count) {
    qsort(labels, count, sizeof *labels, compare_int32);
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || labels[i] != labels[i - 1])
            labels[distinct++] = labels[i];
    return distinct;
}

bool labels_of_sources(Run *run, Arena *arena, const Request *request, Labels *known) {
    size_t total = 0;
    for (size_t s = 0; s < request->n_sources; s++)
        total += request->sources[s].n_classes;
    *known = (Labels){arena_buffer(arena, total, sizeof(int32_t)), 0};
    if (!run_granted(run, arena))
        return false;
    for (size_t s = 0; s < request->n_sources; s++)
        for (size_t own = 0; request->sources[s].flaw == SOURCE_USED && own < request->sources[s].n_classes; own++)
            known->labels[known->count++] = source_label(&request->sources[s], request->settings, own);
    known->count = sort_distinct(known->labels, known->count);
    return true;
}

static void say_classes(Run *run, const Request *request, const Classes *classes, const Labels *known, bool keeps) {
    LabelList shared = {0}, fresh = {0}, theirs = {0};
    for (size_t c = 0; c < classes->count; c++) {
        bool is_known =
            bsearch(&classes->labels[c], known->labels, known->count, sizeof(int32_t), compare_int32) != NULL;
        list_label(is_known ? &shared : &fresh, request, classes->labels[c]);
    }
    for (size_t i = 0; i < known->count; i++)
        if (class_with_label(classes->labels, classes->count, known->labels[i]) == NO_CLASS)
            list_label(&theirs, request, known->labels[i]);
    run_say(run, ACCGEN_EVENT_NOTE, "classes shared:%s; new:%s; source-only:%s", text_of(&shared), text_of(&fresh),
            text_of(&theirs));
    if (theirs.count && theirs.count == fresh.count && !request->settings->keep)
        run_say(
            run, ACCGEN_EVENT_WARNING,
            "source-only classes:%s; new:%s. If these are the same, spelt another way, give --map SOURCE=TARGET for "
            "each; if not, %s",
            theirs.text, fresh.text,
            keeps ? "the first are kept from the sources that are used (--keep takes them from all)"
                  : "the new model will not know the first (--keep keeps them)");
    else if (theirs.count && !keeps && !request->settings->given[OPTION_KEEP])
        run_say(run, ACCGEN_EVENT_WARNING,
                "the new model will not know these source-only classes:%s (--keep keeps them)", theirs.text);
}

void check_maps(Run *run, const Request *request) {
    const LabelledList *maps = &request->settings->maps;
    for (const Labelled *map = maps->items; map && map < maps->items + maps->count; map++) {
        bool found = false;
        for (size_t s = 0; s < request->n_sources && !found; s++)
            found = class_with_label(request->sources[s].labels, request->sources[s].n_classes, map->label) != NO_CLASS;
        if (!found)
            run_say(run, ACCGEN_EVENT_WARNING, "the map %s=%s does nothing: no source has the label %s",
                    map->label_text, map->value_text, map->label_text);
    }
}

/* Two texts have the same hash about once in a billion. */
static void check_hashes(Run *run, const Request *request, const Classes *classes) {
    for (size_t s = 0; s < request->n_sources; s++) {
        const Source *source = &request->sources[s];
        for (const int32_t *label = source->labels; label < source->labels + source->n_classes; label++) {
            if (class_with_label(classes->labels, classes->count, *label) == NO_CLASS)
                continue;
            Spelling ours = spell(&request->data->names, *label), theirs = spell(&source->names, *label);
            if (!spellings_agree(names_find(&source->names, *label), names_find(&request->data->names, *label), *label))
                run_record(run, ACCGEN_ERR_ARGUMENT,
                           "the label '%s' cannot be told from a source's '%s'; rename it (--relabel)", ours.text,
                           theirs.text);
            else if (strcmp(ours.text + (*ours.text == '+'), theirs.text + (*theirs.text == '+')) != 0 &&
                     !text_is_truth(ours.text, &(double){0}) && !text_is_truth(theirs.text, &(double){0}))
                run_say(run, ACCGEN_EVENT_WARNING,
                        "the label '%s' and a source's '%s' are one number, and so one class", ours.text, theirs.text);
        }
    }
}

bool report_classes(Run *run, const Request *request, const Classes *classes, bool keeps) {
    Arena arena = {0};
    Labels known;
    if (labels_of_sources(run, &arena, request, &known)) {
        say_classes(run, request, classes, &known, keeps);
        check_hashes(run, request, classes);
        check_maps(run, request);
    }
    arena_free(&arena);
    return run_ok(run);
}
