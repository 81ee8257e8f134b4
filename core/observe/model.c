/* `show_compute_model`: a bracket's commands and what each must wait for, as Graphviz DOT. */
#include "observer.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_NODES 256
#define MAX_USES 4096

typedef struct use {
    uint64_t id, begin, end;
    yoke_access access;
    size_t node;
} use;

struct model {
    list link; /* in the context's models */
    pthread_t thread;
    text dot;
    size_t node_count, use_count;
    uint64_t left_out;
    use uses[MAX_USES];
};

/* The edges into one node, by the node that they come from. */
typedef struct edge {
    const char *name; /* of the data; NULL if there is no edge */
    bool flows;       /* it reads what the other wrote; else it only has to come later */
} edge;

static void add_escaped(text *dot, const char *given) {
    brief clean = format_name(given);
    for (const char *at = clean.text; *at; at++) {
        text_append(dot, "\\", *at == '"' || *at == '\\');
        text_append(dot, at, 1);
        text_append(dot, "amp;", *at == '&' ? 4 : 0);
    }
}

static model *own_model(yoke_context *context) {
    LIST_EACH (link, &context->models) {
        model *each = LIST_ITEM(link, model, link);
        if (pthread_equal(each->thread, pthread_self()))
            return each;
    }
    return NULL;
}

model *model_begin(yoke_context *context, const char *name) {
    if (own_model(context))
        return NULL;
    model *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->thread = pthread_self();
    list_append(&context->models, &self->link);
    text_add(&self->dot, "digraph compute {\n  labelloc=t;\n  label=\"");
    add_escaped(&self->dot, name);
    text_add(&self->dot, "\";\n");
    return self;
}

void model_end(yoke_context *context, model *self) {
    if (self->left_out)
        text_add(&self->dot, "  more [shape=plaintext, label=\"%" PRIu64 " more commands\"];\n",
                 self->left_out);
    text_add(&self->dot, "}");
    log_text(context, &self->dot);
    list_remove(&self->link);
    free(self);
}

/* Goes back through the earlier uses, until writes have covered the range from its ends. */
static void find_edges(const model *self, data_note data, edge edges[MAX_NODES]) {
    for (size_t i = self->use_count; i-- > 0 && data.begin < data.end;) {
        const use *earlier = &self->uses[i];
        bool wrote = earlier->access & YOKE_WRITE;
        if (earlier->id != data.id || earlier->end <= data.begin || data.end <= earlier->begin ||
            earlier->begin == earlier->end || !(wrote || (data.access & YOKE_WRITE)))
            continue;
        if (!edges[earlier->node].flows)
            edges[earlier->node] = (edge){data.name, wrote && (data.access & YOKE_READ)};
        if (wrote && earlier->begin <= data.begin)
            data.begin = earlier->end;
        else if (wrote && earlier->end >= data.end)
            data.end = earlier->begin;
    }
}

static void add_edges(model *self, const data_note *data, size_t count) {
    edge edges[MAX_NODES] = {{0}};
    for (size_t i = 0; i < count; i++)
        find_edges(self, data[i], edges);
    for (size_t from = 0; from < self->node_count; from++) {
        if (!edges[from].name)
            continue;
        text_add(&self->dot, "  n%zu -> n%zu [label=\"", from, self->node_count);
        add_escaped(&self->dot, edges[from].name);
        text_add(&self->dot, "\"%s];\n", edges[from].flows ? "" : ", style=dashed");
    }
}

static void add_node(model *self, const char *shape, const char *const lines[2],
                     const data_note *data, size_t count) {
    if (self->left_out || self->node_count == MAX_NODES || count > MAX_USES - self->use_count) {
        self->left_out++;
        return;
    }
    text_add(&self->dot, "  n%zu [shape=%s, label=\"", self->node_count, shape);
    add_escaped(&self->dot, lines[0]);
    text_add(&self->dot, "\\n");
    add_escaped(&self->dot, lines[1]);
    text_add(&self->dot, "\"];\n");
    add_edges(self, data, count);
    for (size_t i = 0; i < count; i++)
        self->uses[self->use_count++] =
            (use){data[i].id, data[i].begin, data[i].end, data[i].access, self->node_count};
    self->node_count++;
}

void model_command(yoke_context *context, const command_note *note) {
    model *self = own_model(context);
    if (self && note->kind != YOKE_RECORD_MARKER)
        add_node(self, "box", (const char *[]){note->name, note->lane}, note->data,
                 note->data_count);
}

void model_copy(yoke_context *context, const copy_note *note) {
    model *self = own_model(context);
    if (!self)
        return;
    /* What a copy brings to a device, the commands there read from it. */
    data_note data = note->data;
    data.access = note->to ? YOKE_READ_WRITE : YOKE_READ;
    brief what =
        format_brief("%s, %s", format_name(data.name).text, format_bytes(data_bytes(&data)).text);
    add_node(self, "ellipse", (const char *[]){what.text, copy_route(note).text}, &data, 1);
}
