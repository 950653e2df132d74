#include "transfer/sources/sources.h"

#include "model/file/model_file.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool sources_add(Run *run, Sources *sources, Source source) {
    sources->arena.failed = false; /* an earlier call's failure has been reported */
    sources->list = arena_grow(&sources->arena, sources->list, &sources->room, sources->count + 1, sizeof(Source));
    source.flaw = source.model->terms->kernel.kind == KERNEL_PRECOMPUTED ? SOURCE_NO_VECTORS : SOURCE_USED;
    source.name = arena_text(&sources->arena, source.name);
    if (!run_granted(run, &sources->arena))
        return false;
    sources->list[sources->count++] = source;
    return true;
}

typedef struct {
    Run *run;
    Arena arena;
    size_t count, room;
    Source *files; /* named by their paths */
} Loader;

static bool list_file(Loader *loader, const char *path) {
    loader->files = arena_grow(&loader->arena, loader->files, &loader->room, loader->count + 1, sizeof(Source));
    if (!run_granted(loader->run, &loader->arena))
        return false;
    struct stat status;
    if (stat(path, &status) != 0)
        status = (struct stat){0};
    loader->files[loader->count++] = (Source){.name = path, .device = status.st_dev, .inode = status.st_ino};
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
        loader->files[index].owned = model_read(loader->run, loader->files[index].name);
}

static bool is_same_file(const Source *a, const Source *b) {
    return a->inode != 0 && a->inode == b->inode && a->device == b->device;
}

static void add_files(Run *run, Sources *sources, const Loader *loader, bool trusted) {
    for (size_t i = 0; i < loader->count && run_ok(run); i++) {
        Source file = loader->files[i];
        bool is_new = true;
        for (size_t s = 0; trusted && s < sources->count; s++)
            is_new = is_new && !is_same_file(&file, &sources->list[s]);
        if (is_new) {
            file.model = file.owned;
            file.name = strrchr(file.name, '/') ? strrchr(file.name, '/') + 1 : file.name;
            sources_add(run, sources, file);
        } else {
            model_free(file.owned);
            loader->files[i].owned = NULL;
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
            sources->list[s].trusted |= s >= before || is_same_file(&loader.files[i], &sources->list[s]);
    if (!run_ok(run)) {
        sources->count = before;
        for (size_t i = 0; i < loader.count; i++)
            model_free(loader.files[i].owned);
    }
    arena_free(&loader.arena);
    return run_ok(run);
}

void sources_free(Sources *sources) {
    for (size_t s = 0; sources && s < sources->count; s++)
        model_free(sources->list[s].owned);
    if (sources)
        arena_free(&sources->arena);
}
