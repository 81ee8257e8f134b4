/* Reduces chunks of an expression with combine(), whose order does not matter. No item adds up a
 * long run alone, which keeps the rounding errors near those of a pairwise sum. With PLACES, r1 is
 * each value's place, and the result is the value that combine() picks, with its first place. */

#if PLACES

#define OUTPUT_PARAMS GLOBAL T *values, GLOBAL long *places

FUNCTION bool same(T a, T b) {
    return (a == b) | ((a != a) & (b != b));
}

FUNCTION result merge(result a, result b) {
    T best = combine(a.r0, b.r0);
    bool first = same(best, a.r0) && (!same(best, b.r0) || a.r1 < b.r1);
    a.r0 = first ? a.r0 : b.r0;
    a.r1 = first ? a.r1 : b.r1;
    return a;
}
#define NO_PLACE ((SECOND)(sizeof(SECOND) == 4 ? 0x7fffffffL : 0x7fffffffffffffffL))
#define NOTHING {IDENTITY, NO_PLACE}
#define PUT(at, total) (values[at] = (total).r0, places[at] = (total).r1)

#else

#define OUTPUT_PARAMS GLOBAL T *values

FUNCTION result merge(result a, result b) {
    a.r0 = combine(a.r0, b.r0);
    return a;
}
#define NOTHING {IDENTITY}
#define PUT(at, total) (values[at] = (total).r0)

#endif

#if DOWN

/* Down the columns of matrices of `depth` rows. An item takes `span` rows of WIDTH columns. */
#define WIDTH (SERIAL ? 512 : PACK)

KERNEL run(OUTPUT_PARAMS, IDENTITY_PARAMS, INDEX matrices, INDEX depth, INDEX columns, INDEX chunks,
           INDEX span, int packed INPUT_PARAMS) {
    inputs all = INPUT_VALUES;
    INDEX strips = (columns + WIDTH - 1) / WIDTH, part = GLOBAL_ID / strips;
    INDEX first = GLOBAL_ID % strips * WIDTH, matrix = part / chunks;
    if (matrix >= matrices)
        return;
    int width = (int)LESSER(WIDTH, columns - first);
    result nothing = NOTHING, totals[WIDTH];
#if SERIAL
    INDEX top = part % chunks * span, bottom = LESSER(top + span, depth);
    for (int k = 0; k < width; k++)
        totals[k] = nothing;
    for (INDEX row = top; row < bottom; row++) {
        inputs in = seek(all, matrix * depth + row);
        INDEPENDENT for (int k = 0; k < width; k++)
            totals[k] = merge(totals[k], value_at(in, first + k));
    }
    for (int k = 0; k < width; k++)
        PUT(part * columns + first + k, totals[k]);
#else
    UNROLLED for (int k = 0; k < PACK; k++)
        totals[k] = nothing;
    /* The chunks take the rows in turn, so that short rows too are read side by side. */
    for (INDEX row = part % chunks; row < depth; row += ROUNDS * chunks) {
        element e[ROUNDS][PACK];
        UNROLLED for (int j = 0; j < ROUNDS; j++)
            fetch_run(seek(all, matrix * depth + LESSER(row + j * chunks, depth - 1)), first,
                      columns, packed, e[j]);
        UNROLLED for (int j = 0; j < ROUNDS; j++)
            if (row + j * chunks < depth) {
                UNROLLED for (int k = 0; k < PACK; k++)
                    totals[k] = merge(totals[k], compute(all, e[j][k]));
            }
    }
    UNROLLED for (int k = 0; k < PACK; k++)
        if (k < width)
            PUT(part * columns + first + k, totals[k]);
#endif
}

#elif SERIAL

/* Along the rows. An item takes `span` columns of `depth` rows, in LANES running totals that the
 * compiler keeps in vector registers. */
#define LANES 32
#define BLOCK (16 * LANES)

FUNCTION T reduce_values(inputs in, INDEX column, INDEX end, T identity) {
    T total = identity, rest = identity;
    if (end - column >= LANES) {
        T totals[LANES], parts[LANES];
        for (int k = 0; k < LANES; k++)
            totals[k] = identity;
        while (end - column >= LANES) {
            INDEX last = LESSER(column + BLOCK, end) - LANES;
            for (int k = 0; k < LANES; k++)
                parts[k] = identity;
            for (; column <= last; column += LANES) {
                INDEPENDENT for (int k = 0; k < LANES; k++)
                    parts[k] = combine(parts[k], value_at(in, column + k).r0);
            }
            for (int k = 0; k < LANES; k++)
                totals[k] = combine(totals[k], parts[k]);
        }
        for (int gap = LANES / 2; gap > 0; gap /= 2)
            for (int k = 0; k < gap; k++)
                totals[k] = combine(totals[k], totals[k + gap]);
        total = totals[0];
    }
    for (; column < end; column++)
        rest = combine(rest, value_at(in, column).r0);
    return combine(total, rest);
}

/* Finding the value first, and then its place, lets both loops use vectors. */
FUNCTION result reduce_span(inputs in, INDEX first, INDEX end, result total) {
    total.r0 = reduce_values(in, first, end, total.r0);
#if PLACES
    for (INDEX column = first; column < end; column++) {
        result r = value_at(in, column);
        SECOND place = same(r.r0, total.r0) ? r.r1 : NO_PLACE;
        total.r1 = LESSER(total.r1, place);
    }
#endif
    return total;
}

KERNEL run(OUTPUT_PARAMS, IDENTITY_PARAMS, INDEX rows, INDEX columns, INDEX chunks, INDEX span,
           INDEX depth INPUT_PARAMS) {
    inputs all = INPUT_VALUES;
    INDEX top = GROUP_ID / chunks * depth, bottom = LESSER(top + depth, rows);
    INDEX chunk = GROUP_ID % chunks, first = chunk * span, end = LESSER(first + span, columns);
    result nothing = NOTHING;
    for (INDEX row = top; row < bottom; row++) {
        result total = reduce_span(seek(all, row), first, end, nothing);
        PUT(row * chunks + chunk, total);
    }
}

#else

/* The first of each `lanes` items gets what they make together. */
FUNCTION result merge_lanes(result total, int lanes, LOCAL result *totals) {
    int lane = ITEM_ID & (lanes - 1);
    for (int gap = lanes / 2; gap > 0; gap /= 2) {
        if (lane >= gap && lane < 2 * gap)
            totals[ITEM_ID] = total;
        BARRIER();
        if (lane < gap)
            total = merge(total, totals[ITEM_ID + gap]);
    }
    return total;
}

#if MOST_CHUNKS
/* There is one row, and this saves a second launch. Each group leaves its total in `board`, after
 * a count of the groups that have. The last to come merges them, always in the same order. */
#define BOARD_PARAM unsigned long *board,

FUNCTION bool merge_groups(result *total, result nothing, unsigned long *board, result *totals) {
    __shared__ bool is_last;
    result *posted = (result *)(board + 2);
    if (ITEM_ID == 0) {
        posted[GROUP_ID] = *total;
        __threadfence();
        is_last = atomicInc((unsigned *)board, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    BARRIER();
    if (!is_last)
        return false;
    result parts[MOST_CHUNKS / GROUP];
    UNROLLED for (int k = 0; k < MOST_CHUNKS / GROUP; k++)
        parts[k] = k * GROUP + ITEM_ID < gridDim.x ? posted[k * GROUP + ITEM_ID] : nothing;
    UNROLLED for (int k = 1; k < MOST_CHUNKS / GROUP; k++)
        parts[0] = merge(parts[0], parts[k]);
    *total = merge_lanes(parts[0], GROUP, totals);
    return true;
}
#else
#define BOARD_PARAM
#endif

/* Along the rows. 1 << shift items of a group share `span` columns of a row. Each has ROUNDS packs
 * of 4 on their way from memory at a time. */
KERNEL run(BOARD_PARAM OUTPUT_PARAMS, IDENTITY_PARAMS, INDEX rows, INDEX columns, INDEX chunks,
           INDEX span, int shift, int packed INPUT_PARAMS) {
    SHARED result totals[GROUP];
    inputs in = INPUT_VALUES;
    int lanes = 1 << shift, lane = ITEM_ID & (lanes - 1);
    INDEX row = GROUP_ID / chunks * (GROUP >> shift) + (ITEM_ID >> shift);
    INDEX chunk = GROUP_ID % chunks, column = chunk * span, end = LESSER(column + span, columns);
    result nothing = NOTHING, total = nothing;
    if (row < rows) {
        in = seek(in, row);
        for (; column + ROUNDS * PACK * lanes <= end; column += ROUNDS * PACK * lanes) {
            element e[ROUNDS][PACK];
            result r[ROUNDS];
            if (HAS_WARPS && packed) {
                UNROLLED for (int j = 0; j < ROUNDS; j++)
                    fetch_pack(in, column + (j * lanes + lane) * PACK, e[j]);
            } else {
                UNROLLED for (int k = 0; k < ROUNDS * PACK; k++)
                    e[k / PACK][k % PACK] = fetch(in, column + k * lanes + lane);
            }
            UNROLLED for (int j = 0; j < ROUNDS; j++)
                r[j] = merge(merge(compute(in, e[j][0]), compute(in, e[j][1])),
                             merge(compute(in, e[j][2]), compute(in, e[j][3])));
            UNROLLED for (int j = 1; j < ROUNDS; j++)
                r[0] = merge(r[0], r[j]);
            total = merge(total, r[0]);
        }
        for (column += lane; column < end; column += lanes)
            total = merge(total, value_at(in, column));
    }
    total = merge_lanes(total, lanes, totals);
#if MOST_CHUNKS
    if ((chunks == 1 || merge_groups(&total, nothing, board, totals)) && ITEM_ID == 0)
        PUT(0, total);
#else
    if (row < rows && lane == 0)
        PUT(row * chunks + chunk, total);
#endif
}

#endif
