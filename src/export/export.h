/* Models that run without accgen. docs/export.md describes both forms. */
#ifndef ACCGEN_EXPORT_EXPORT_H
#define ACCGEN_EXPORT_EXPORT_H

#include "io/output.h"
#include "model/model.h"

/* Every name in the header starts with `name`. With a confidence of 0, it gives no ranges or possible labels. */
bool export_c(Run *run, const Model *model, const char *name, bool is_float32, double confidence, Output *output);

/* In bytes: the header's arrays; and a row with what a prediction puts beside it. */
typedef struct {
    size_t flash, ram;
} Memory;

bool export_c_memory(Run *run, const Model *model, bool is_float32, Memory *memory);

bool export_onnx(Run *run, const Model *model, bool is_float32, double confidence, Output *output);

#endif
