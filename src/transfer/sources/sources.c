#include "transfer/sources/sources.h"

#include "model/file/model_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The source was made in the sources' arena. */
static bool append(Run *run, Sources *sources, Source source, const char *name, bool trusted) {
    Arena *arena = &sources->arena;
    sources->list = arena_grow(arena, sources->list, &sources->room, sources->count + 1, sizeof(Source));
    sources->files = arena_grow(arena, sources->files, &sources->file_room, sources->count + 1, sizeof(SourceFile));
    source.name = arena_text(arena, name);
    source.trusted = trusted;
    if (!run_granted(run, arena))
        return false;
    sources->files[sources->count] = (SourceFile){0};
    sources->list[sources->count++] = source;
    return true;
}

bool sources_add(Run *run, Sources *sources, const Model *model, const char *name, bool trusted) {
    sources->arena.failed = false; /* an earlier call's failure has been reported */
    return append(run, sources, source_of_model(&sources->arena, model, name), name, trusted);
}

bool sources_add_scores(Run *run, Sources *sources, const char *const *columns, size_t count, const char *name,
                        bool trusted) {
    Source source;
    sources->arena.failed = false;
    return source_of_scores(run, &sources->arena, columns, count, &source) &&
           append(run, sources, source, name, trusted);
}

const Model *sources_model(const Sources *sources, size_t index) {
    return index < sources->count ? sources->list[index].model : NULL;
}

typedef struct {
    Run *run;
    Arena arena;
    size_t count, room;
    SourceFile *files;
} Loader;

static bool list_file(Loader *loader, const char *path) {
    loader->files = arena_grow(&loader->arena, loader->files, &loader->room, loader->count + 1, sizeof(SourceFile));
    if (!run_granted(loader->run, &loader->arena))
        return false;
    loader->files[loader->count++] = (SourceFile){.path = path, .status = file_status(path)};
    return true;
}

static bool list_entry(Loader *loader, const char *folder, const char *name) {
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = arena_buffer(&loader->arena, size, 1);
    if (!run_granted(loader->run, &loader->arena))
        return false;
    snprintf(path, size, "%s%s%s", folder, !*path_name(folder) ? "" : "/", name);
    FileKind kind = file_status(path).kind;
    if ((kind == FILE_UNKNOWN || kind == FILE_REGULAR) && is_model_file(path))
        return list_file(loader, path);
    run_say(loader->run, ACCGEN_EVENT_WARNING, "%s is skipped: it is no model", path);
    return true;
}

typedef struct {
    Arena *arena;
    size_t count, room;
    const char **names;
} Listing;

static bool note_if_visible(void *context, const char *name) {
    Listing *listing = context;
    listing->names =
        arena_grow(listing->arena, (void *)listing->names, &listing->room, listing->count + 1, sizeof name);
    if (!listing->arena->failed && *name != '.')
        listing->names[listing->count++] = arena_text(listing->arena, name);
    return !listing->arena->failed;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool list_folder(Loader *loader, const char *folder) {
    Listing listing = {&loader->arena};
    if (!folder_visit(folder, note_if_visible, &listing))
        return RUN_FAIL(loader->run, ACCGEN_ERR_IO, "can't open folder %s: %s", folder, strerror(errno));
    size_t before = loader->count;
    if (run_granted(loader->run, &loader->arena) && listing.count > 0)
        qsort((void *)listing.names, listing.count, sizeof *listing.names, compare_names);
    for (size_t i = 0; i < listing.count && run_ok(loader->run); i++)
        list_entry(loader, folder, listing.names[i]);
    return run_ok(loader->run) && (loader->count > before ||
                                   RUN_FAIL(loader->run, ACCGEN_ERR_ARGUMENT, "the folder %s holds no model", folder));
}

static void load_file(void *context, size_t index) {
    const Loader *loader = context;
    if (run_continues(loader->run))
        loader->files[index].model = model_read(loader->run, loader->files[index].path);
}

static bool is_same_file(const SourceFile *a, const SourceFile *b) {
    return a->status.number != 0 && a->status.number == b->status.number && a->status.device == b->status.device;
}

static void add_files(Run *run, Sources *sources, const Loader *loader, bool trusted) {
    for (SourceFile *file = loader->files; file < loader->files + loader->count && run_ok(run); file++) {
        bool is_new = true;
        for (size_t s = 0; trusted && s < sources->count; s++)
            is_new = is_new && !is_same_file(file, &sources->files[s]);

        if (!is_new) {
            model_free(file->model);
            file->model = NULL;
        } else if (sources_add(run, sources, file->model, path_name(file->path), trusted)) {
            sources->files[sources->count - 1] = *file;
        }
    }
}

bool sources_load(Run *run, Sources *sources, const char *const *paths, size_t count, bool trusted) {
    Loader loader = {.run = run};
    for (size_t i = 0; i < count && run_ok(run); i++) {
        if (strcmp(paths[i], "-") != 0 && file_status(paths[i]).kind == FILE_FOLDER)
            list_folder(&loader, paths[i]);
        else
            list_file(&loader, paths[i]);
    }
    run_tasks(run, loader.count, load_file, &loader);
    size_t before = sources->count;
    add_files(run, sources, &loader, trusted);
    for (size_t s = 0; trusted && run_ok(run) && s < sources->count; s++)
        for (size_t i = 0; i < loader.count; i++)
            sources->list[s].trusted |= is_same_file(&loader.files[i], &sources->files[s]);
    if (!run_ok(run)) {
        sources->count = before;
        for (size_t i = 0; i < loader.count; i++)
            model_free(loader.files[i].model);
    }
    arena_free(&loader.arena);
    return run_ok(run);
}

void sources_free(Sources *sources) {
    for (size_t s = 0; sources && s < sources->count; s++)
        model_free(sources->files[s].model);
    if (sources)
        arena_free(&sources->arena);
}
