#include "export/onnx_graph.h"

#include <stdio.h>
#include <string.h>

enum { IR_VERSION = 8, OPERATOR_SET = 17, ML_OPERATOR_SET = 2 };
enum { ATTRIBUTE_INTEGER = 2, ATTRIBUTE_INTEGERS = 7, ATTRIBUTE_TEXTS = 8 };

static const char ML_DOMAIN[] = "ai.onnx.ml";

/* Adds a message to a list of pointers. */
static void *appended(OnnxGraph *graph, void *list, size_t *count, size_t *room, void *message) {
    void **items = arena_grow(graph->arena, list, room, *count + 1, sizeof(void *));
    if (!graph->arena->failed)
        items[(*count)++] = message;
    return (void *)items;
}

static char *next_name(OnnxGraph *graph) {
    char name[32];
    snprintf(name, sizeof name, "accgen/%zu", graph->n_values++);
    return arena_text(graph->arena, name);
}

OnnxGraph graph_new(Arena *arena, bool is_float32) {
    OnnxGraph graph = {arena, is_float32 ? ELEMENT_FLOAT : ELEMENT_DOUBLE, ONNX__GRAPH__INIT};
    graph.message.name = "model";
    return graph;
}

/* All the messages that describe one input or output. */
typedef struct {
    Onnx__Port port;
    Onnx__Type type;
    Onnx__TensorType tensor;
    Onnx__Shape shape;
    Onnx__Dimension dimensions[2], *listed[2];
} Port;

static Onnx__Port *new_port(OnnxGraph *graph, const char *name, Element element, size_t width) {
    Port *all = arena_buffer(graph->arena, 1, sizeof *all);
    if (!all)
        return NULL;
    *all = (Port){ONNX__PORT__INIT,
                  ONNX__TYPE__INIT,
                  ONNX__TENSOR_TYPE__INIT,
                  ONNX__SHAPE__INIT,
                  {ONNX__DIMENSION__INIT, ONNX__DIMENSION__INIT},
                  {&all->dimensions[0], &all->dimensions[1]}};
    all->dimensions[0].name = "rows";
    all->dimensions[1].has_size = true;
    all->dimensions[1].size = (int64_t)width;
    all->shape.dimensions = all->listed;
    all->shape.n_dimensions = width ? 2 : 1;
    all->tensor.element = (int32_t)element;
    all->tensor.shape = &all->shape;
    all->type.tensor = &all->tensor;
    all->port.type = &all->type;
    all->port.name = (char *)name;
    return &all->port;
}

Value graph_input(OnnxGraph *graph, const char *name, Element element, size_t width) {
    Onnx__Graph *message = &graph->message;
    message->inputs = appended(graph, (void *)message->inputs, &message->n_inputs, &graph->input_room,
                               new_port(graph, name, element, width));
    return name;
}

void graph_output(OnnxGraph *graph, const char *name, Value value, Element element, size_t width) {
    Onnx__Graph *message = &graph->message;
    NODE(graph, "Identity", value);
    message->outputs = appended(graph, (void *)message->outputs, &message->n_outputs, &graph->output_room,
                                new_port(graph, name, element, width));
    if (!graph->arena->failed)
        message->nodes[message->n_nodes - 1]->outputs[0] = (char *)name;
}

static Value add_constant(OnnxGraph *graph, Onnx__Tensor tensor, size_t rows, size_t columns) {
    Onnx__Graph *message = &graph->message;
    tensor.name = next_name(graph);
    tensor.sizes = arena_copy(graph->arena, (int64_t[]){(int64_t)rows, (int64_t)columns}, 2, sizeof(int64_t));
    tensor.n_sizes = columns ? 2 : 1;
    message->constants = appended(graph, (void *)message->constants, &message->n_constants, &graph->constant_room,
                                  arena_copy(graph->arena, &tensor, 1, sizeof tensor));
    return tensor.name;
}

Value graph_reals(OnnxGraph *graph, const double *numbers, size_t rows, size_t columns) {
    Onnx__Tensor tensor = ONNX__TENSOR__INIT;
    size_t count = rows * larger_size(columns, 1);
    tensor.type = (int32_t)graph->real;
    if (graph->real == ELEMENT_DOUBLE) {
        tensor.doubles = (double *)numbers;
        tensor.n_doubles = count;
    } else {
        tensor.floats = arena_buffer(graph->arena, count, sizeof(float));
        for (; !graph->arena->failed && tensor.n_floats < count; tensor.n_floats++)
            tensor.floats[tensor.n_floats] = (float)numbers[tensor.n_floats];
    }
    return add_constant(graph, tensor, rows, columns);
}

Value graph_integers(OnnxGraph *graph, const int64_t *numbers, size_t rows, size_t columns) {
    Onnx__Tensor tensor = ONNX__TENSOR__INIT;
    tensor.type = ELEMENT_INTEGER;
    tensor.integers = (int64_t *)numbers;
    tensor.n_integers = rows * larger_size(columns, 1);
    return add_constant(graph, tensor, rows, columns);
}

static ProtobufCBinaryData *as_bytes(OnnxGraph *graph, const char *const *texts, size_t count) {
    ProtobufCBinaryData *bytes = arena_buffer(graph->arena, count, sizeof *bytes);
    for (size_t i = 0; !graph->arena->failed && i < count; i++)
        bytes[i] = (ProtobufCBinaryData){strlen(texts[i]), (uint8_t *)texts[i]};
    return bytes;
}

Value graph_texts(OnnxGraph *graph, const char *const *texts, size_t count) {
    Onnx__Tensor tensor = ONNX__TENSOR__INIT;
    tensor.type = ELEMENT_TEXT;
    tensor.texts = as_bytes(graph, texts, count);
    tensor.n_texts = count;
    return add_constant(graph, tensor, count, 0);
}

Value graph_real(OnnxGraph *graph, double number) {
    return graph_reals(graph, arena_copy(graph->arena, &number, 1, sizeof number), 1, 0);
}

Value graph_integer(OnnxGraph *graph, int64_t number) {
    return graph_integers(graph, arena_copy(graph->arena, &number, 1, sizeof number), 1, 0);
}

Value graph_node(OnnxGraph *graph, const char *operation, const Value *inputs, size_t count) {
    enum { MOST_ATTRIBUTES = 3 };
    Onnx__Graph *message = &graph->message;
    Onnx__Node node = ONNX__NODE__INIT;
    char *name = next_name(graph);
    node.operation = (char *)operation;
    node.inputs = graph->arena->failed ? NULL : arena_copy(graph->arena, (const void *)inputs, count, sizeof(Value));
    node.n_inputs = count;
    node.outputs = arena_copy(graph->arena, (const void *)&name, 1, sizeof(Value));
    node.n_outputs = 1;
    node.attributes = arena_buffer(graph->arena, MOST_ATTRIBUTES, sizeof(void *));
    message->nodes = appended(graph, (void *)message->nodes, &message->n_nodes, &graph->node_room,
                              arena_copy(graph->arena, &node, 1, sizeof node));
    return name;
}

static void add_attribute(OnnxGraph *graph, Onnx__Attribute attribute, const char *name, int32_t type) {
    attribute.name = (char *)name;
    attribute.type = type;
    Onnx__Attribute *copy = arena_copy(graph->arena, &attribute, 1, sizeof attribute);
    if (graph->arena->failed)
        return;
    Onnx__Node *node = graph->message.nodes[graph->message.n_nodes - 1];
    node->attributes[node->n_attributes++] = copy;
}

Value graph_with(OnnxGraph *graph, Value latest, const char *name, int64_t number) {
    Onnx__Attribute attribute = ONNX__ATTRIBUTE__INIT;
    attribute.has_integer = true;
    attribute.integer = number;
    add_attribute(graph, attribute, name, ATTRIBUTE_INTEGER);
    return latest;
}

Value graph_encode(OnnxGraph *graph, Value input, const char *const *texts, const int64_t *codes, size_t count,
                   int64_t otherwise) {
    Onnx__Attribute keys = ONNX__ATTRIBUTE__INIT, values = ONNX__ATTRIBUTE__INIT;
    keys.texts = as_bytes(graph, texts, count);
    values.integers = (int64_t *)codes;
    keys.n_texts = values.n_integers = count;
    Value encoded = graph_with(graph, NODE(graph, "LabelEncoder", input), "default_int64", otherwise);
    add_attribute(graph, keys, "keys_strings", ATTRIBUTE_TEXTS);
    add_attribute(graph, values, "values_int64s", ATTRIBUTE_INTEGERS);
    if (!graph->arena->failed)
        graph->message.nodes[graph->message.n_nodes - 1]->domain = (char *)ML_DOMAIN;
    graph->uses_ml = true;
    return encoded;
}

bool graph_write(Run *run, OnnxGraph *graph, Output *output) {
    if (!run_granted(run, graph->arena))
        return false;
    Onnx__OperatorSet plain = ONNX__OPERATOR_SET__INIT, ml = ONNX__OPERATOR_SET__INIT;
    plain.domain = "";
    plain.version = OPERATOR_SET;
    ml.domain = (char *)ML_DOMAIN;
    ml.version = ML_OPERATOR_SET;
    Onnx__Model model = ONNX__MODEL__INIT;
    model.ir_version = IR_VERSION;
    model.producer = "accgen";
    model.graph = &graph->message;
    model.operator_sets = (Onnx__OperatorSet *[]){&plain, &ml};
    model.n_operator_sets = graph->uses_ml ? 2 : 1;
    size_t size = onnx__model__get_packed_size(&model);
    if (size > INT32_MAX)
        return RUN_FAIL(run, ACCGEN_ERR_ARGUMENT,
                        "can't export the model: it takes %zu MB, and an ONNX file holds 2 GB", size >> 20);
    char *bytes = arena_buffer(graph->arena, size, 1);
    return run_granted(run, graph->arena) &&
           output_write(run, output, bytes, onnx__model__pack(&model, (uint8_t *)bytes));
}
