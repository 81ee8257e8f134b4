/* The operations of a unit's instructions. All work on scalars. */
#ifndef COMPILERS_VULKAN_OPERATIONS_H
#define COMPILERS_VULKAN_OPERATIONS_H

/* Those that are one instruction in a shader, with its name there. AND, OR, XOR, EQ and NE also
 * take booleans. */
#define CORE_OPERATIONS(X)                                                                         \
    X(ADD, IAdd)                                                                                   \
    X(SUB, ISub)                                                                                   \
    X(MUL, IMul)                                                                                   \
    X(UDIV, UDiv)                                                                                  \
    X(SDIV, SDiv)                                                                                  \
    X(UREM, UMod)                                                                                  \
    X(AND, BitwiseAnd)                                                                             \
    X(OR, BitwiseOr)                                                                               \
    X(XOR, BitwiseXor)                                                                             \
    X(SHL, ShiftLeftLogical)                                                                       \
    X(SHR, ShiftRightLogical)                                                                      \
    X(SAR, ShiftRightArithmetic)                                                                   \
    X(POPCOUNT, BitCount)                                                                          \
    X(FADD, FAdd)                                                                                  \
    X(FSUB, FSub)                                                                                  \
    X(FMUL, FMul)                                                                                  \
    X(FDIV, FDiv)                                                                                  \
    X(FNEG, FNegate)                                                                               \
    X(EQ, IEqual)                                                                                  \
    X(NE, INotEqual)                                                                               \
    X(ULT, ULessThan)                                                                              \
    X(ULE, ULessThanEqual)                                                                         \
    X(SLT, SLessThan)                                                                              \
    X(SLE, SLessThanEqual)                                                                         \
    X(FEQ, FOrdEqual)                                                                              \
    X(FLT, FOrdLessThan)                                                                           \
    X(FLE, FOrdLessThanEqual)                                                                      \
    X(ISNAN, IsNan)                                                                                \
    X(SELECT, Select)                                                                              \
    X(RESIZE, UConvert)                                                                            \
    X(SIGN_EXTEND, SConvert)                                                                       \
    X(FCONVERT, FConvert)                                                                          \
    X(UTOF, ConvertUToF)                                                                           \
    X(STOF, ConvertSToF)                                                                           \
    X(FTOU, ConvertFToU)                                                                           \
    X(FTOS, ConvertFToS)                                                                           \
    X(BITCAST, Bitcast)

/* Likewise, from GLSL.std.450. They are only as accurate as Vulkan asks. */
#define GLSL_OPERATIONS(X)                                                                         \
    X(TOP_BIT, FindUMsb)                                                                           \
    X(FMA, Fma)                                                                                    \
    X(FABS, FAbs)                                                                                  \
    X(FLOOR, Floor)                                                                                \
    X(CEIL, Ceil)                                                                                  \
    X(TRUNC, Trunc)                                                                                \
    X(RINT, RoundEven)                                                                             \
    X(FMIN, NMin)                                                                                  \
    X(FMAX, NMax)                                                                                  \
    X(SQRT, Sqrt)                                                                                  \
    X(RSQRT, InverseSqrt)                                                                          \
    X(EXP2, Exp2)                                                                                  \
    X(LOG2, Log2)                                                                                  \
    X(SIN, Sin)                                                                                    \
    X(COS, Cos)

/* The others, with what `detail` holds. Those from STORE on have effects beyond their result. */
#define OTHER_OPERATIONS(X)                                                                        \
    X(COPY, "")                                                                                    \
    X(OFFSET, "stride: moves a local or private pointer by an index times this")                   \
    X(TO_INTEGER, "")                                                                              \
    X(TO_POINTER, "")                                                                              \
    X(INPUT, "which of the unit's inputs")                                                         \
    X(SPECIALIZED, "the id of a specialization constant")                                          \
    X(ITEM_ID, "the dimension; this and GROUP_ID count within one dispatch")                       \
    X(LOCAL_ID, "the dimension")                                                                   \
    X(GROUP_ID, "the dimension")                                                                   \
    X(GROUP_SIZE, "the dimension")                                                                 \
    X(LANE_ID, "; the item's number in its subgroup")                                              \
    X(LOAD, "the alignment")                                                                       \
    X(STORE, "the alignment")                                                                      \
    X(ATOMIC, "the SpvOp")                                                                         \
    X(BARRIER, "the memory that it orders, as SPIR-V's semantics")                                 \
    X(FENCE, "the same")                                                                           \
    X(IF, "; only the pass that structures control flow makes this and those below")               \
    X(ELSE, "")                                                                                    \
    X(END_IF, "")                                                                                  \
    X(LOOP, "SPIR-V's loop control")                                                               \
    X(BREAK, "")                                                                                   \
    X(END_LOOP, "")

#define OPERATIONS(X) CORE_OPERATIONS(X) GLSL_OPERATIONS(X) OTHER_OPERATIONS(X)

typedef enum operation {
    OP_NONE,
#define AS_ENUM(name, more) OP_##name,
    OPERATIONS(AS_ENUM)
#undef AS_ENUM
        OPERATION_COUNT
} operation;

#endif
