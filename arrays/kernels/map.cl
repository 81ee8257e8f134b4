/* Stores an expression, element by element. With SCATTER, r0 goes to place r1 of `to`, or nowhere
 * if that is negative; with SCATTER 2, the greatest of those that go to one place stays. */

#if SCATTER
#define SINK_PARAMS GLOBAL T *to,
#define SINK(in, column, r)                                                                        \
    if ((r).r1 >= 0)                                                                               \
    PLACE(to + (r).r1, (r).r0)
#if SCATTER == 2
#define PLACE(where, value) ATOMIC_MAX(where, value)
#else
#define PLACE(where, value) *(where) = (value)
#endif
#else
#define SINK_PARAMS
#define SINK(in, column, r) store(in, column, (r).r0)
#endif

#if SERIAL

/* An item takes `span` columns of `depth` rows. A row has `tiles` such spans. */
KERNEL run(SINK_PARAMS INDEX rows, INDEX columns, INDEX tiles, INDEX span,
           INDEX depth INPUT_PARAMS) {
    inputs all = INPUT_VALUES;
    INDEX top = GROUP_ID / tiles * depth, bottom = LESSER(top + depth, rows);
    INDEX first = GROUP_ID % tiles * span, end = LESSER(first + span, columns);
    for (INDEX row = top; row < bottom; row++) {
        inputs in = seek(all, row);
#if !SCATTER
        INDEPENDENT
#endif
        for (INDEX column = first; column < end; column++) {
            result r = value_at(in, column);
            SINK(in, column, r);
        }
    }
}

#else

/* 1 << shift items of a group share a row, and each takes PACK places: neighbours if the arrays are
 * `packed`, and else spaced out so that neighbouring items touch neighbouring places. */
KERNEL run(SINK_PARAMS INDEX rows, INDEX columns, INDEX tiles, int shift, int packed INPUT_PARAMS) {
    inputs in = INPUT_VALUES;
#if ROW_AXES
    INDEX row = GROUP_ID / tiles * (GROUP >> shift) + (ITEM_ID >> shift), tile = GROUP_ID % tiles;
    int lanes = 1 << shift, lane = ITEM_ID & (lanes - 1);
    if (row >= rows)
        return;
    in = seek(in, row);
#else
    INDEX tile = GROUP_ID;
    int lanes = GROUP, lane = ITEM_ID;
#endif
    INDEX first = tile * lanes * PACK + (packed ? lane * PACK : lane), step = packed ? 1 : lanes;
    if (first >= columns)
        return;
    bool whole = HAS_WARPS && packed && first + PACK <= columns;
    element e[PACK];
    result r[PACK];
    if (whole)
        fetch_pack(in, first, e);
    else
        fetch_spaced(in, first, step, columns, e);
    UNROLLED for (int k = 0; k < PACK; k++)
        r[k] = compute(in, e[k]);
#if !SCATTER
    if (whole) {
        T values[PACK];
        UNROLLED for (int k = 0; k < PACK; k++)
            values[k] = r[k].r0;
        store_pack(in, first, values);
        return;
    }
#endif
    UNROLLED for (int k = 0; k < PACK; k++)
        if (first + k * step < columns) {
            SINK(in, first + k * step, r[k]);
        }
}

#endif
