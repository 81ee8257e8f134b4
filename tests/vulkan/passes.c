/* Each pass of the translator by itself, on units that are built by hand. */
#include "compilers/vulkan/passes/passes.h"
#include "common/spirv/tools.h"
#include "compilers/vulkan/passes/flow.h"

#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static unit the_unit, *const u = &the_unit;
static vulkan_device device;
static jmp_buf escape;
static text why, printed;

static int start(void **state) {
    (void)state;
    device = (vulkan_device){.push_bytes = 128, .local_bytes = 1024};
    memset(device.has, true, sizeof device.has);
    the_unit = (unit){.device = &device, .escape = &escape, .why = &why};
    unit_start(u);
    return 0;
}

static int finish(void **state) {
    (void)state;
    arena_free(&u->pool);
    text_free(&why);
    text_free(&printed);
    return 0;
}

/* Returns the reason for a refusal, or "". */
static const char *attempt(void (*pass)(unit *)) {
    if (!setjmp(escape))
        pass(u);
    return text_string(&why);
}

static void run(void (*pass)(unit *)) {
    assert_string_equal(attempt(pass), "");
}

/* How often the printed unit has the words. */
static int count(const char *words) {
    text_free(&printed);
    unit_print(u, &printed);
    int found = 0;
    for (const char *at = text_string(&printed); (at = strstr(at, words)); at++)
        found++;
    return found;
}

static value number(uint64_t bits) {
    return unit_constant(u, T_I32, bits);
}

static value argument(uint32_t index) {
    return build_input(u, T_I32, INPUT_ARGUMENT, index, 0);
}

static value variable(scalar space, uint32_t bytes) {
    region made = {.space = space, .bytes = bytes, .alignment = 8};
    return unit_address(u, space, LIST_ADD(u, u->regions, made), 0);
}

static value load(scalar type, value pointer) {
    return build(u, type, (instruction){.op = OP_LOAD, .args = {pointer}, .detail = 8});
}

static void store(value pointer, value stored) {
    build_as_is(u, (instruction){.op = OP_STORE, .args = {pointer, stored}, .detail = 8});
}

/* Stores to the global address 8, so that the value is needed. */
static void output(value result) {
    store(unit_constant(u, T_I64, 8), result);
}

static void barrier(void) {
    build_as_is(u, (instruction){.op = OP_BARRIER});
}

static void simplify_follows_constants_and_drops_the_rest(void **state) {
    (void)state;
    value held = unit_register(u, T_I32);
    block_id taken = unit_block(u), other = unit_block(u);
    assign(u, held, number(6));
    (void)op2(u, OP_MUL, argument(0), held);
    build_branch(u, op2k(u, OP_ULT, held, 7), taken, other);
    u->current = taken;
    output(op2k(u, OP_MUL, held, 7));
    u->current = other;
    output(argument(1));
    run(pass_simplify);
    assert_int_equal(count("\n"), 2);
    assert_int_equal(count("STORE 8 42"), 1);
}

static void simplify_keeps_a_copy_of_what_changes(void **state) {
    (void)state;
    value changing = unit_register(u, T_I32);
    assign(u, changing, argument(0));
    assign(u, changing, op2(u, OP_ADD, changing, changing));
    value before = op1(u, OP_COPY, changing);
    assign(u, changing, number(5));
    output(before);
    run(pass_simplify);
    assert_int_equal(count("STORE 8 5"), 0);
    assert_int_equal(count("ADD"), 1);
}

static void promote_follows_pointers_and_cuts_variables(void **state) {
    (void)state;
    value whole = variable(T_PRIVATE, 4), holder = variable(T_PRIVATE, 8);
    store(holder, whole);
    store(whole, number(0x04030201));
    store(build_offset_bytes(u, load(T_PRIVATE, holder), 1), unit_constant(u, T_I8, 0));
    output(load(T_I32, whole));
    run(pass_promote);
    assert_int_equal(count("\n"), 2);
    assert_int_equal(count("STORE 8 67305473 "), 1); /* 0x04030001 */
}

static void promote_leaves_an_indexed_variable(void **state) {
    (void)state;
    value array = variable(T_PRIVATE, 16);
    store(array, number(1));
    output(load(T_I32, build_offset(u, array, argument(0), 4)));
    run(pass_promote);
    assert_int_equal(count("STORE &1+0"), 1);
}

static void forward_stops_at_a_barrier_or_an_unknown_store(void **state) {
    (void)state;
    value shared = variable(T_LOCAL, 16);
    store(shared, number(7));
    store(build_offset_bytes(u, shared, 4), number(9));
    output(load(T_I32, shared));
    barrier();
    output(load(T_I32, shared));
    store(shared, number(7));
    store(build_offset(u, shared, argument(0), 4), number(9));
    output(load(T_I32, shared));
    run(pass_forward);
    run(pass_simplify);
    assert_int_equal(count("STORE 8 7"), 1);
    assert_int_equal(count("LOAD"), 2);
}

static void mask_tests_items_that_cannot_see_their_group(void **state) {
    (void)state;
    output(build(u, T_I32, (instruction){.op = OP_ITEM_ID, .detail = 1}));
    run(pass_mask);
    assert_int_equal(u->shader.facts.flags,
                     YOKE_KERNEL_TAKES_OFFSET | YOKE_KERNEL_MASKS | YOKE_KERNEL_IGNORES_Z);
    assert_int_equal(count("ULE"), 3);
}

static void mask_leaves_a_kernel_with_a_barrier(void **state) {
    (void)state;
    barrier();
    run(pass_mask);
    assert_false(u->shader.facts.flags & YOKE_KERNEL_MASKS);
    assert_int_equal(count("branch"), 0);
}

static void arrays_are_shared_only_where_pointers_meet(void **state) {
    (void)state;
    value a = variable(T_LOCAL, 16), b = variable(T_LOCAL, 32), apart = variable(T_LOCAL, 8);
    store(choose(u, op2k(u, OP_EQ, argument(0), 0), a, b), number(1));
    output(load(T_I16, b));
    output(load(T_F32, build_offset(u, apart, argument(0), 4)));
    run(pass_arrays);
    assert_int_equal(count("local i16, 48 bytes"), 1);
    assert_int_equal(count("local f32, 8 bytes"), 1);
    assert_int_equal(count("STORE array1"), 2);
    assert_int_equal(u->shader.facts.local_bytes, 56);
}

static void arrays_must_fit_the_device(void **state) {
    (void)state;
    store(variable(T_LOCAL, 1028), number(1));
    assert_non_null(strstr(attempt(pass_arrays), "1028 bytes of local memory"));
}

static value table(const char *contents) {
    value made = variable(T_I64, 8);
    REGION(u, VALUE(u, made).region).contents =
        memcpy(unit_allocate(u, 8, 1), contents, strlen(contents) + 1);
    return made;
}

static void tables_hold_only_what_is_reached(void **state) {
    (void)state;
    (void)table("unused");
    value words = table("words"), pointers = table("");
    table_pointer pointer = {.address = build_offset_bytes(u, words, 1)};
    REGION(u, VALUE(u, pointers).region).pointers = &pointer;
    output(pointers);
    run(pass_tables);
    shader_place_tables(&u->shader, 1000);
    uint64_t address = 0;
    memcpy(&address, u->shader.tables, sizeof address);
    assert_string_equal((const char *)u->shader.tables + (address - 1000), "ords");
    assert_null(memmem(u->shader.tables, u->shader.table_bytes, "unused", 6));
}

static void swaps_hide_only_shifts_by_a_byte(void **state) {
    (void)state;
    device.breaks_byte_swaps = true;
    output(op2k(u, OP_SHR, argument(0), 8));
    output(op2k(u, OP_SHR, argument(0), 7));
    run(pass_swaps);
    assert_int_equal(count("XOR"), 1);
}

static void gathers_change_only_loads_of_global_memory(void **state) {
    (void)state;
    device.loads_for_idle_items = true;
    output(load(T_I32, unit_constant(u, T_I64, 8)));
    output(load(T_I32, variable(T_LOCAL, 4)));
    run(pass_arrays);
    run(pass_gathers);
    assert_int_equal(count("LANE_ID"), 1);
    assert_int_equal(count("LOAD r"), 1);
}

static void fences_widen_the_barriers_that_a_global_write_reaches(void **state) {
    (void)state;
    block_id head = unit_block(u), end = unit_block(u);
    store(variable(T_LOCAL, 4), load(T_I32, unit_constant(u, T_I64, 8)));
    barrier();
    const instruction *before = BLOCK(u, u->current).last;
    build_jump(u, head);
    u->current = head;
    barrier();
    const instruction *inside = BLOCK(u, head).last;
    output(number(1));
    build_branch(u, op2k(u, OP_EQ, argument(0), 0), head, end);
    u->current = end;
    barrier();
    run(pass_fences);
    assert_int_equal(before->detail, 0);
    assert_int_equal(inside->detail, SpvMemorySemanticsUniformMemoryMask);
    assert_int_equal(BLOCK(u, end).last->detail, SpvMemorySemanticsUniformMemoryMask);
}

/* A loop with a barrier, and one way back or two. */
static void build_barrier_loop(bool has_two_ways_back) {
    block_id head = unit_block(u), rest = unit_block(u);
    build_jump(u, head);
    u->current = head;
    build_branch(u, op2k(u, OP_EQ, argument(0), 0), has_two_ways_back ? head : rest, rest);
    u->current = rest;
    barrier();
    barrier();
    build_branch(u, op2k(u, OP_EQ, argument(1), 0), head, unit_block(u));
}

static void barriers_stay_in_a_plain_loop(void **state) {
    (void)state;
    build_barrier_loop(false);
    run(pass_barriers);
    assert_int_equal(count("BARRIER"), 2);
}

static void barriers_become_one_where_items_can_drift(void **state) {
    (void)state;
    build_barrier_loop(true);
    run(pass_barriers);
    assert_int_equal(count("BARRIER"), 1);
}

/* ---- Control flow, by running it. Each STORE adds its value to a hash of the way taken. ---- */

static uint64_t registers[1 << 16], way;

static uint64_t value_of(value of) {
    return is_constant(u, of) ? VALUE(u, of).bits : registers[of];
}

static void execute(const instruction *at) {
    instruction known = *at;
    EACH_ARG(arg, &known) {
        *arg = unit_constant(u, type_of(u, *arg), value_of(*arg));
    }
    if (at->op == OP_STORE)
        way = way * 1000003 + value_of(at->args[1]);
    else
        registers[at->result] = value_of(
            at->op == OP_COPY ? at->args[0] : unit_fold(u, &known, type_of(u, at->result)));
}

/* The instruction that closes the construct that `at` is in, or its ELSE. */
static const instruction *closing(const instruction *at, bool of_loop) {
    for (int depth = 0; at && (at = at->next);) {
        bool closes = at->op == (of_loop ? OP_END_LOOP : OP_END_IF);
        if (depth == 0 && (closes || (!of_loop && at->op == OP_ELSE)))
            break;
        depth += (at->op == (of_loop ? OP_LOOP : OP_IF)) - closes;
    }
    return at;
}

static void execute_block(const instruction *at) {
    const instruction *loops[32] = {0};
    for (size_t depth = 0; at; at = at ? at->next : NULL) {
        if (at->op == OP_ELSE || (at->op == OP_IF && !value_of(at->args[0])))
            at = closing(at, false);
        else if (at->op == OP_LOOP)
            loops[++depth] = at;
        else if (at->op == OP_END_LOOP)
            at = loops[depth];
        else if (at->op == OP_BREAK)
            at = closing(loops[depth--], true);
        else if (at->op != OP_IF && at->op != OP_END_IF)
            execute(at);
    }
}

static uint64_t way_taken(void) {
    way = 0;
    for (block_id id = u->entry; id;) {
        execute_block(BLOCK(u, id).first);
        id = BLOCK(u, id).targets[BLOCK(u, id).condition && !value_of(BLOCK(u, id).condition)];
    }
    return way;
}

/* Blocks that go anywhere as a counter's bits say, and only forwards once it has run out. */
static void build_random_blocks(unsigned seed) {
    enum { BLOCKS = 12, STEPS = 60 };
    value steps = unit_register(u, T_I32);
    assign(u, steps, number(0));
    block_id first = u->blocks.count;
    for (int i = 0; i <= BLOCKS; i++)
        (void)unit_block(u);
    build_jump(u, first);
    for (block_id i = 0; i < BLOCKS; i++) {
        u->current = first + i;
        output(number(i));
        assign(u, steps, op2k(u, OP_ADD, steps, 1));
        value coin = op2k(u, OP_ULT, op2k(u, OP_MUL, steps, 7919ULL * rand_r(&seed)), 1U << 31);
        block_id anywhere = rand_r(&seed) % BLOCKS, onwards = i + 1 + rand_r(&seed) % 3;
        build_branch(u, op2(u, OP_AND, coin, op2k(u, OP_ULT, steps, STEPS)), first + anywhere,
                     first + (onwards < BLOCKS ? onwards : BLOCKS));
    }
}

static int irreducible_loops(void) {
    flow shape = flow_read(u);
    flow_find_dominators(&shape);
    int found = 0;
    EACH_LISTED(head, shape.order) {
        found += flow_is_irreducible(&shape, *head);
    }
    return found;
}

static void loops_and_structure_keep_the_way_through_any_blocks(void **state) {
    int mended = 0;
    for (unsigned seed = 0; seed < 300; seed++, finish(state), start(state)) {
        device.cuts_loops = seed % 2;
        build_random_blocks(seed);
        uint64_t expected = way_taken();
        mended += irreducible_loops();
        run(pass_loops);
        assert_int_equal(irreducible_loops(), 0);
        assert_int_equal(way_taken(), expected);
        run(pass_structure);
        assert_int_equal(count("block"), 1);
        assert_int_equal(way_taken(), expected);
    }
    assert_true(mended > 100);
}

static void structure_needs_no_test_for_a_plain_loop(void **state) {
    (void)state;
    counted_loop loop = build_loop(u, number(0), argument(0));
    output(loop.counter);
    build_loop_end(u, loop, number(1));
    run(pass_structure);
    assert_int_equal(count(" IF"), 1);
    assert_int_equal(count("BREAK"), 1);
    assert_int_equal(count("EQ"), 0);
}

static void store_in_a_branch(value pointer) {
    block_id taken = unit_block(u), after = unit_block(u);
    build_branch(u, op2k(u, OP_EQ, argument(0), 0), taken, after);
    u->current = taken;
    store(pointer, number(1));
    build_jump(u, after);
    u->current = after;
}

static void steps_fence_only_a_load_that_follows_a_branch_with_a_store(void **state) {
    (void)state;
    value shared = variable(T_LOCAL, 8);
    store(shared, number(0));
    store_in_a_branch(unit_constant(u, T_I64, 8));
    output(load(T_I32, shared));
    store_in_a_branch(shared);
    barrier();
    output(load(T_I32, shared));
    store_in_a_branch(shared);
    output(load(T_I32, shared));
    output(load(T_I32, shared));
    run(pass_arrays);
    run(pass_structure);
    run(pass_steps);
    assert_int_equal(count("FENCE"), 1);
    assert_true(strstr(text_string(&printed), "FENCE") > strstr(text_string(&printed), "BARRIER"));
}

static void inputs_spill_past_the_push_constants(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 33; i++)
        output(argument(i));
    run(pass_inputs);
    assert_int_equal(u->shader.facts.push_bytes, 128);
    assert_int_equal(u->shader.facts.spill_bytes, 16);
    assert_int_equal(count("LOAD"), 3);
    assert_true(shader_reads(&u->shader, INPUT_SPILL));
}

static void emit_writes_a_valid_shader(void **state) {
    (void)state;
    build_random_blocks(1);
    output(argument(0));
    run(pass_loops);
    run(pass_structure);
    run(pass_inputs);
    run(pass_emit);
    phrase reason = {0};
    (void)spirv_is_valid(&(spirv_rules){.vulkan_minor = 2}, u->shader.words, u->shader.word_count,
                         &reason);
    assert_string_equal(reason.text, "");
}

static void emit_names_a_missing_feature(void **state) {
    (void)state;
    device.has[FEATURE_STORAGE8] = false;
    output(unit_constant(u, T_I8, 1));
    assert_non_null(strstr(attempt(pass_emit), "feature storageBuffer8BitAccess, which the"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(simplify_follows_constants_and_drops_the_rest),
        TEST(simplify_keeps_a_copy_of_what_changes),
        TEST(promote_follows_pointers_and_cuts_variables),
        TEST(promote_leaves_an_indexed_variable),
        TEST(forward_stops_at_a_barrier_or_an_unknown_store),
        TEST(mask_tests_items_that_cannot_see_their_group),
        TEST(mask_leaves_a_kernel_with_a_barrier),
        TEST(arrays_are_shared_only_where_pointers_meet),
        TEST(arrays_must_fit_the_device),
        TEST(tables_hold_only_what_is_reached),
        TEST(swaps_hide_only_shifts_by_a_byte),
        TEST(gathers_change_only_loads_of_global_memory),
        TEST(fences_widen_the_barriers_that_a_global_write_reaches),
        TEST(barriers_stay_in_a_plain_loop),
        TEST(barriers_become_one_where_items_can_drift),
        TEST(loops_and_structure_keep_the_way_through_any_blocks),
        TEST(structure_needs_no_test_for_a_plain_loop),
        TEST(steps_fence_only_a_load_that_follows_a_branch_with_a_store),
        TEST(inputs_spill_past_the_push_constants),
        TEST(emit_writes_a_valid_shader),
        TEST(emit_names_a_missing_feature),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
