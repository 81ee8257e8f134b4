/* Element-wise operations: the types that they work in, and conversions. */
#include "arrays.h"

array *array_number(call *c, const array *like, number value, yoke_type type) {
    return like ? array_full(c, like->cell->target, value, type, NULL, 0) : NULL;
}

array *array_integer(call *c, const array *like, int64_t value) {
    return array_number(c, like, number_integer(value), YOKE_I64);
}

array *array_convert(call *c, array *self, yoke_type type, bool saturate) {
    if (!self || !call_check_type(c, self->cell->target, type))
        return NULL;
    const operation *op = operation_conversion(self->type, type, saturate);
    if (!op->code[kind_of(self->type)])
        return FAIL(
            c, YOKE_ERROR_TYPE,
            "converting %s to %s would drop the imaginary parts; take real() or abs() first",
            yoke_type_name(self->type), yoke_type_name(type));
    return array_lazy(c, op, type, &self, 1);
}

array *array_as(call *c, array *self, yoke_type type) {
    return self && self->type == type ? self : array_convert(c, self, type, false);
}

array *array_copy(call *c, array *self) {
    return self ? array_lazy(c, &operation_copy, self->type, &self, 1) : NULL;
}

array *term_as(call *c, const target *place, term value, yoke_type type) {
    return value.array ? array_as(c, value.array, type)
                       : array_full(c, (target *)place, value.number, type, NULL, 0);
}

yoke_type array_real_type(const array *self) {
    return kind_of(self->type) >= KIND_REAL ? self->type
                                            : target_default_type(self->cell->target, KIND_REAL);
}

yoke_type terms_promote(call *c, const target *place, const term *operands, size_t count) {
    yoke_type common = YOKE_UNKNOWN;
    kind highest = KIND_BOOL;
    for (size_t i = 0; i < count; i++) {
        if (!operands[i].array) {
            highest = operands[i].number.kind > highest ? operands[i].number.kind : highest;
            continue;
        }
        yoke_type own = operands[i].array->type,
                  both = common ? yoke_type_promote(common, own) : own;
        if (!both) {
            call_fail(c, YOKE_ERROR_TYPE, "no type holds both %s and %s; convert one of them",
                      yoke_type_name(common), yoke_type_name(own));
            return YOKE_UNKNOWN;
        }
        common = both;
    }
    if (common && highest <= kind_of(common))
        return common;
    return kind_of(common) == KIND_REAL ? element_complex(common)
                                        : target_default_type(place, highest);
}

static bool all_fit(const term *operands, size_t count, yoke_type type) {
    number converted;
    for (size_t i = 0; i < count; i++)
        if (!operands[i].array && number_convert(operands[i].number, type, &converted))
            return false;
    return true;
}

static yoke_type working_type(call *c, yoke_op op, const target *place, const term *operands) {
    const operation *how = operation_for(op);
    size_t first = op == YOKE_OP_WHERE;
    if (how->typing == TYPING_LOGICAL)
        return YOKE_BOOL;
    yoke_type type = terms_promote(c, place, operands + first, how->arity - first);
    yoke_type widest = target_default_type(place, KIND_REAL);
    if (!type || kind_of(type) >= KIND_REAL)
        return type;
    if (how->typing == TYPING_REAL || op == YOKE_OP_ANGLE || op == YOKE_OP_COMPLEX)
        return op == YOKE_OP_DIVIDE || element_of(type)->size > 2 ? widest : YOKE_F32;
    /* Any number can be compared with an integer. */
    if (how->typing == TYPING_TEST && !all_fit(operands, how->arity, type))
        return type != YOKE_U64 && all_fit(operands, how->arity, YOKE_I64) ? YOKE_I64 : widest;
    return type;
}

static yoke_type result_type(yoke_op op, yoke_type working) {
    typing rule = operation_for(op)->typing;
    return rule == TYPING_TEST                          ? YOKE_BOOL
           : rule == TYPING_PART || op == YOKE_OP_ANGLE ? element_of(working)->part
           : op == YOKE_OP_COMPLEX                      ? element_complex(working)
                                                        : working;
}

static bool is_number(term operand, double value) {
    return !operand.array && operand.number.real == value && operand.number.imaginary == 0;
}

static array *apply_in(call *c, const operation *how, yoke_op op, const target *place,
                       const term *operands, yoke_type type) {
    if (!how->code[kind_of(type)])
        return FAIL(c, YOKE_ERROR_TYPE,
                    "%s is not defined for %s; convert it to another type first", how->name,
                    yoke_type_name(type));
    array *inputs[3];
    for (size_t i = 0; i < how->arity; i++)
        inputs[i] = term_as(c, place, operands[i], op == YOKE_OP_WHERE && !i ? YOKE_BOOL : type);
    return array_lazy(c, how, result_type(op, type), inputs, how->arity);
}

/* Whether a comparison works in reals only because its number is an integer that no type holds
 * together with the array's. `side` is the number's. */
static bool is_past_limits(const term *operands, size_t side, yoke_type working) {
    const array *other = operands[!side].array;
    return other && !operands[side].array && operands[side].number.kind == KIND_INTEGER &&
           kind_of(other->type) <= KIND_INTEGER && kind_of(working) == KIND_REAL;
}

static array *apply_plain(call *c, yoke_op op, const target *place, const term *operands) {
    yoke_type type = working_type(c, op, place, operands);
    if (!type)
        return NULL;
    if (op == YOKE_OP_POW && kind_of(type) == KIND_INTEGER && !operands[1].array &&
        operands[1].number.negative)
        return FAIL(c, YOKE_ERROR_ARGUMENT,
                    "%s to the power %s is no integer; convert it to a real type first",
                    yoke_type_name(type), number_spell(operands[1].number).text);
    if (op == YOKE_OP_POW && is_number(operands[1], 2))
        op = YOKE_OP_SQUARE;
    size_t side = operands[0].array != NULL;
    if (operation_for(op)->typing != TYPING_TEST || !is_past_limits(operands, side, type))
        return apply_in(c, operation_for(op), op, place, operands, type);
    /* An element could round to that number, but not to an infinity. */
    term compared[3] = {operands[0], operands[1]};
    compared[side].number = number_limit(type, !operands[side].number.negative);
    return apply_in(c, operation_for(op), op, place, compared, type);
}

static bool keeps_integers(yoke_op op) {
    return op == YOKE_OP_DIVIDE || operation_for(op)->typing == TYPING_SAME || op == YOKE_OP_ABS;
}

/* The type of the integer arrays among the operands, or YOKE_UNKNOWN. */
static yoke_type integer_type(const term *operands, size_t count) {
    yoke_type found = YOKE_UNKNOWN;
    for (size_t i = 0; i < count; i++)
        if (operands[i].array && kind_of(operands[i].array->type) == KIND_INTEGER)
            found =
                found ? yoke_type_promote(found, operands[i].array->type) : operands[i].array->type;
    return found;
}

static array *apply_saturated(call *c, yoke_op op, const target *place, const term *given,
                              yoke_type type) {
    size_t count = operation_for(op)->arity;
    term operands[2] = {given[0], given[count - 1]};
    /* Turned round like this, a sum with a negative number stays exact for uint64. */
    if ((op == YOKE_OP_ADD || op == YOKE_OP_SUBTRACT) && !all_fit(operands, count, type)) {
        if (op == YOKE_OP_ADD && !operands[0].array) {
            operands[0] = given[1];
            operands[1] = given[0];
        }
        if (!operands[1].array && operands[1].number.kind <= KIND_REAL &&
            operands[1].number.real < 0) {
            number *value = &operands[1].number;
            *value = (number){.kind = value->kind, .bits = 0 - value->bits, .real = -value->real};
            op = op == YOKE_OP_ADD ? YOKE_OP_SUBTRACT : YOKE_OP_ADD;
        }
    }
    bool exact = all_fit(operands, count, type) &&
                 !(op == YOKE_OP_POW && !operands[1].array && operands[1].number.real < 0) &&
                 !(op == YOKE_OP_DIVIDE && is_number(operands[1], 0));
    for (size_t i = 0; i < count; i++)
        exact &= !operands[i].array || kind_of(operands[i].array->type) <= KIND_INTEGER;
    if (exact) {
        const operation *own = operation_saturated(op);
        return apply_in(c, own ? own : operation_for(op), op, place, operands, type);
    }
    return array_convert(c, apply_in(c, operation_for(op), op, place, operands, YOKE_F64), type,
                         true);
}

/* A limit past the type's own changes nothing. */
static array *clip_limit(call *c, const array *self, term limit) {
    number converted;
    if (limit.array && kind_of(limit.array->type) > kind_of(self->type))
        return FAIL(c, YOKE_ERROR_TYPE, "clip keeps the type %s, so a limit cannot be %s",
                    yoke_type_name(self->type), yoke_type_name(limit.array->type));
    if (limit.array)
        return limit.array->type == self->type ? limit.array
                                               : array_convert(c, limit.array, self->type, true);
    if (number_convert(limit.number, self->type, &converted) == YOKE_ERROR_RANGE)
        limit.number = number_limit(self->type, limit.number.real > 0);
    return array_number(c, self, limit.number, self->type);
}

static array *clip(call *c, const term *operands) {
    array *self = operands[0].array;
    if (!self)
        return FAIL(c, YOKE_ERROR_TYPE, "clip takes an array first, got a number");
    array *raised = array_binary(c, YOKE_OP_MAXIMUM, self, clip_limit(c, self, operands[1]));
    return array_binary(c, YOKE_OP_MINIMUM, raised, clip_limit(c, self, operands[2]));
}

array *array_apply(call *c, yoke_op op, const term *operands, uint32_t flags) {
    size_t count = operation_for(op)->arity;
    const target *place = NULL;
    for (size_t i = count; i--;)
        place = operands[i].array ? operands[i].array->cell->target : place;
    if (!place || c->status)
        return NULL;
    if (op == YOKE_OP_CLIP)
        return clip(c, operands);
    yoke_type integer = flags & YOKE_SATURATE ? integer_type(operands, count) : YOKE_UNKNOWN;
    return integer && keeps_integers(op) ? apply_saturated(c, op, place, operands, integer)
                                         : apply_plain(c, op, place, operands);
}

array *array_unary(call *c, yoke_op op, array *a) {
    return array_apply(c, op, (term[3]){{.array = a}}, 0);
}

array *array_binary(call *c, yoke_op op, array *a, array *b) {
    return array_apply(c, op, (term[3]){{.array = a}, {.array = b}}, 0);
}

array *array_with(call *c, yoke_op op, array *a, number b) {
    return array_apply(c, op, (term[3]){{.array = a}, {.number = b}}, 0);
}

array *array_where(call *c, array *condition, array *a, array *b) {
    return array_apply(c, YOKE_OP_WHERE,
                       (term[3]){{.array = condition}, {.array = a}, {.array = b}}, 0);
}

static bool check_op(call *c, yoke_op op, size_t count) {
    if (!operation_for(op))
        call_fail(c, YOKE_ERROR_ARGUMENT, "%s: %d is no yoke_op", c->name, (int)op);
    else if (yoke_op_arity(op) != count)
        call_fail(c, YOKE_ERROR_ARGUMENT, "%s takes %zu operands, got %zu", yoke_op_name(op),
                  yoke_op_arity(op), count);
    return !c->status;
}

yoke_status yoke_array_apply(yoke_op op, const yoke_arg *operands, size_t count, uint32_t flags,
                             yoke_array **result) {
    call c;
    term terms[3] = {0};
    if (call_begin_among(&c, operands, count, __func__) && check_op(&c, op, count) &&
        call_ok(&c, abi_check_flags(flags, YOKE_SATURATE)))
        for (size_t i = 0; i < count; i++)
            (void)call_term(&c, abi_element(operands, i), &terms[i]);
    return call_return(&c, c.status ? NULL : array_apply(&c, op, terms, flags), result);
}

yoke_status yoke_array_update(yoke_array *handle, yoke_op op, const yoke_arg *operand) {
    call c;
    term terms[3] = {{.array = call_begin(&c, handle, __func__)}};
    array *self = terms[0].array;
    if (!self || !check_op(&c, op, 2) || !call_term(&c, operand, &terms[1]) ||
        !array_check_writable(&c, self) || !array_evaluate(&c, self))
        return call_end(&c);
    array *value = array_apply(&c, op, terms, 0);
    if (value && terms[1].array && !shape_equals(value, self->shape, self->ndim))
        call_fail(&c, YOKE_ERROR_ARGUMENT,
                  "%s in place keeps the shape %s, which the shape %s does not broadcast to",
                  yoke_op_name(op), SHAPE_OF(self), SHAPE_OF(terms[1].array));
    if (value)
        (void)array_assign(&c, self, array_assignable(&c, self, (term){.array = value}));
    return call_end(&c);
}

yoke_status yoke_array_convert(yoke_array *handle, yoke_type type, uint32_t flags,
                               yoke_array **result) {
    call c;
    array *self = call_begin(&c, handle, __func__), *made = NULL;
    if (self && call_ok(&c, abi_check_flags(flags, YOKE_SATURATE)))
        made = array_convert(&c, self, type ? type : self->type, flags & YOKE_SATURATE);
    return call_return(&c, made, result);
}

yoke_status yoke_array_copy(yoke_array *handle, yoke_device *device, yoke_array **result) {
    call c;
    array *self = call_begin(&c, handle, __func__);
    target *place = self && device ? call_target(&c, device) : NULL;
    if (!place || place == self->cell->target)
        return call_return(&c, array_copy(&c, self), result);
    array *moved =
        call_check_type(&c, place, self->type) ? array_evaluate(&c, array_copy(&c, self)) : NULL;
    if (moved)
        moved->cell->target = place;
    return call_return(&c, moved, result);
}
