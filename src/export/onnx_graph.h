/* Builds an ONNX graph of operator set 17. A value is its name. After a failed allocation the calls do nothing, and
 * graph_write reports it. */
#ifndef ACCGEN_EXPORT_ONNX_GRAPH_H
#define ACCGEN_EXPORT_ONNX_GRAPH_H

#include "io/output.h"

#include <onnx.pb-c.h>

typedef enum { ELEMENT_FLOAT = 1, ELEMENT_INTEGER = 7, ELEMENT_TEXT = 8, ELEMENT_DOUBLE = 11 } Element;

typedef const char *Value;

typedef struct {
    Arena *arena;
    Element real;
    Onnx__Graph message;
    size_t n_values, node_room, constant_room, input_room, output_room;
    bool uses_ml; /* operators of the domain ai.onnx.ml */
} OnnxGraph;

OnnxGraph graph_new(Arena *arena, bool is_float32);
bool graph_write(Run *run, OnnxGraph *graph, Output *output);

/* Inputs and outputs have any number of rows. A width of 0 makes them one-dimensional. */
Value graph_input(OnnxGraph *graph, const char *name, Element element, size_t width);
void graph_output(OnnxGraph *graph, const char *name, Value value, Element element, size_t width);

/* A constant's shape is `rows` by `columns`, or just `rows` if `columns` is 0. They borrow their arrays. */
Value graph_reals(OnnxGraph *graph, const double *numbers, size_t rows, size_t columns);
Value graph_integers(OnnxGraph *graph, const int64_t *numbers, size_t rows, size_t columns);
Value graph_texts(OnnxGraph *graph, const char *const *texts, size_t count);
Value graph_real(OnnxGraph *graph, double number);
Value graph_integer(OnnxGraph *graph, int64_t number);

Value graph_node(OnnxGraph *graph, const char *operation, const Value *inputs, size_t count);
#define NODE(graph, operation, ...)                                                                                    \
    graph_node(graph, operation, (Value[]){__VA_ARGS__}, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value))

/* Sets an attribute of the latest node, whose value is given and returned. */
Value graph_with(OnnxGraph *graph, Value latest, const char *name, int64_t number);

/* Maps each text to its code, and any other to `otherwise`. */
Value graph_encode(OnnxGraph *graph, Value input, const char *const *texts, const int64_t *codes, size_t count,
                   int64_t otherwise);

#endif
