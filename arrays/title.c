/* The name of a fused kernel in traces and profiles: its expression, with x, y, z for arrays, a, b,
 * c for numbers, and i for places. */
#include "task.h"

#include <string.h>

enum { MOST_BYTES = 96 };

static void write_name(text *title, const char *letters, size_t index) {
    size_t count = strlen(letters);
    text_append(title, letters + index % count, 1);
    if (index >= count)
        text_add(title, "%zu", index / count + 1);
}

static void write_operand(const plan *self, size_t index, text *title) {
    const step *each = &self->steps[index];
    size_t earlier = 0;
    for (size_t i = 0; i < index; i++)
        earlier += self->steps[i].cell->op == each->cell->op;
    write_name(title,
               !each->cell->op                       ? "xyzuvw"
               : each->cell->op == &operation_number ? "abcdefgh"
                                                     : "ijk",
               earlier);
}

/* How tightly an operator binds. The rarer ones always get brackets. */
static int precedence(const char *symbol) {
    return !symbol[1] && strchr("*/", *symbol) ? 3 : !symbol[1] && strchr("+-", *symbol) ? 2 : 1;
}

static void write_step(const plan *self, size_t index, int needed, text *title) {
    const step *each = &self->steps[index];
    const cell *of = each->cell;
    if (title->size > MOST_BYTES || title->failed)
        return;
    if (!cell_is_computed(of)) {
        write_operand(self, index, title);
    } else if (of->op == &operation_copy) {
        write_step(self, each->inputs[0], needed, title);
    } else if (of->op->symbol) {
        int own = precedence(of->op->symbol);
        text_put(title, own < needed ? "(" : "");
        write_step(self, each->inputs[0], own == 1 ? 4 : own, title);
        text_add(title, own == 3 ? "%s" : " %s ", of->op->symbol);
        write_step(self, each->inputs[1], own == 1 ? 4 : own + 1, title);
        text_put(title, own < needed ? ")" : "");
    } else {
        text_put(title, of->op->typing == TYPING_OWN && strcmp(of->op->name, "convert") == 0
                            ? yoke_type_name(of->type)
                            : of->op->name);
        for (size_t i = 0; i < of->input_count; i++) {
            text_put(title, i ? ", " : "(");
            write_step(self, each->inputs[i], 0, title);
        }
        text_put(title, ")");
    }
}

void task_write_title(const task *self, text *title) {
    const plan *from = self->plan;
    const char *verb = *self->title || !from || from->step_count > 2 ||
                               from->steps[from->results[0]].cell->op != &operation_copy
                           ? self->title
                           : "copy";
    verb = !*verb && from && from->step_count == 1 ? "copy" : verb;
    text_put(title, verb);
    if (from) {
        text_put(title, *verb ? "(" : "");
        write_step(from, from->results[0], 0, title);
        text_put(title, *verb ? ")" : "");
    }
    if (title->size > MOST_BYTES && !title->failed) {
        title->size = MOST_BYTES;
        text_put(title, "...");
    }
}
