#include "transfer/sources/sources.h"

#include "model/file/model_file.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
    struct stat status;
    if (stat(path, &status) != 0)
        status = (struct stat){0};
    loader->files[loader->count++] = (SourceFile){.path = path, .device = status.st_dev, .inode = status.st_ino};
    return true;
}

static bool list_entry(Loader *loader, const char *folder, const char *name) {
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = arena_buffer(&loader->arena, size, 1);
    if (!run_granted(loader->run, &loader->arena))
        return false;
    snprintf(path, size, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    struct stat status;
    if ((stat(path, &status) != 0 || S_ISREG(status.st_mode)) && is_model_file(path))
        return list_file(loader, path);
    run_say(loader->run, ACCGEN_EVENT_WARNING, "%s is skipped: it is no model", path);
    return true;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static bool list_folder(Loader *loader, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort); /* in the C locale, so by bytes */
    if (count < 0)
        return RUN_FAIL(loader->run, ACCGEN_ERR_IO, "can't open folder %s: %s", folder, strerror(errno));
    size_t before = loader->count;
    for (int i = 0; i < count; i++) {
        if (run_ok(loader->run))
            list_entry(loader, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return run_ok(loader->run) && (loader->count > before ||
                                   RUN_FAIL(loader->run, ACCGEN_ERR_ARGUMENT, "the folder %s holds no model", folder));
}

static void load_file(void *context, size_t index) {
    const Loader *loader = context;
    if (run_continues(loader->run))
        loader->files[index].model = model_read(loader->run, loader->files[index].path);
}

static bool is_same_file(const SourceFile *a, const SourceFile *b) {
    return a->inode != 0 && a->inode == b->inode && a->device == b->device;
}

static void add_files(Run *run, Sources *sources, const Loader *loader, bool trusted) {
    for (SourceFile *file = loader->files; file < loader->files + loader->count && run_ok(run); file++) {
        bool is_new = true;
        for (size_t s = 0; trusted && s < sources->count; s++)
            is_new = is_new && !is_same_file(file, &sources->files[s]);
        const char *slash = strrchr(file->path, '/');
        if (!is_new) {
            model_free(file->model);
            file->model = NULL;
        } else if (sources_add(run, sources, file->model, slash ? slash + 1 : file->path, trusted)) {
            sources->files[sources->count - 1] = *file;
        }
    }
}

bool sources_load(Run *run, Sources *sources, const char *const *paths, size_t count, bool trusted) {
    Loader loader = {.run = run};
    for (size_t i = 0; i < count && run_ok(run); i++) {
        struct stat status;
        if (strcmp(paths[i], "-") != 0 && stat(paths[i], &status) == 0 && S_ISDIR(status.st_mode))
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
