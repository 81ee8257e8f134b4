/* Lays out the tables that are still in use, and makes their addresses integers. The plugin keeps
 * the tables in a buffer, so a `constant` pointer is a global one wherever it points. */
#include "passes.h"

#include <string.h>

/* Wide loads assume this much of any table. */
enum { TABLE_ALIGNMENT = 16 };

typedef struct table_layout {
    LIST(region_id) used;
    uint64_t *ends; /* by region; 0 until it has a place */
    uint64_t bytes;
} table_layout;

/* Where an address lies among the tables. */
static uint64_t place_of(unit *u, table_layout *layout, value address) {
    region_id id = VALUE(u, address).region;
    const region *table = &REGION(u, id);
    uint64_t bytes = aligned_up(table->bytes + 1ULL, TABLE_ALIGNMENT);
    if (!layout->ends[id]) {
        layout->ends[id] = layout->bytes = aligned_up(layout->bytes, table->alignment) + bytes;
        LIST_ADD(u, layout->used, id);
    }
    return layout->ends[id] - bytes + VALUE(u, address).bits;
}

static void fill_tables(unit *u, table_layout *layout) {
    vulkan_shader *shader = &u->shader;
    size_t pointers = 0;
    for (uint32_t i = 0; i < layout->used.count; i++)
        for (const table_pointer *at = REGION(u, layout->used.items[i]).pointers; at;
             at = at->next, pointers++)
            (void)place_of(u, layout, at->address);
    shader->table_bytes = layout->bytes;
    shader->tables = unit_allocate(u, layout->bytes, 1);
    shader->pointers = unit_allocate(u, pointers, sizeof *shader->pointers);
    for (uint32_t i = 0; i < layout->used.count; i++) {
        const region *table = &REGION(u, layout->used.items[i]);
        uint64_t start = place_of(u, layout, unit_address(u, T_I64, layout->used.items[i], 0));
        memcpy(shader->tables + start, table->contents, table->bytes);
        for (const table_pointer *at = table->pointers; at; at = at->next) {
            uint64_t target = place_of(u, layout, at->address);
            memcpy(shader->tables + start + at->offset, &target, sizeof target);
            shader->pointers[shader->pointer_count++] = start + at->offset;
        }
    }
}

void pass_tables(unit *u) {
    table_layout layout = {.ends = unit_allocate(u, u->regions.count, sizeof *layout.ends)};
    EACH_REBUILT(at, u) {
        EACH_ARG(arg, at) {
            if (VALUE(u, *arg).kind != ADDRESS)
                continue;
            value start = build_input(u, T_I64, INPUT_TABLES, 0, 0);
            *arg = op2k(u, OP_ADD, start, place_of(u, &layout, *arg));
        }
        build_as_is(u, *at);
    }
    fill_tables(u, &layout);
}
