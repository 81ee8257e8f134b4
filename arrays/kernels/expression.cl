/* What the templates use of a fused expression. It is a matrix of rows and columns, and
 * ../source.c has written these for it:
 *
 *     INPUT_PARAMS, INPUT_VALUES   the kernel's last parameters, and an `inputs` made of them
 *     seek(in, row)                the inputs of one row
 *     fetch(in, column)            an `element`: what is loaded for one place
 *     fetch_pack(in, column, e)    the same for PACK aligned places
 *     compute(in, e)               a `result`, with the values r0 and perhaps r1
 *     store, store_pack            write the output array, where there is one */

FUNCTION result value_at(inputs in, INDEX column) {
    return compute(in, fetch(in, column));
}

/* PACK places that are `step` apart. Those from `end` on repeat the first. */
FUNCTION void fetch_spaced(inputs in, INDEX first, INDEX step, INDEX end, element *e) {
    UNROLLED for (int k = 0; k < PACK; k++)
        e[k] = fetch(in, first + k * step < end ? first + k * step : first);
}

/* PACK neighbours, which are aligned if `packed`. */
FUNCTION void fetch_run(inputs in, INDEX first, INDEX end, int packed, element *e) {
    if (HAS_WARPS && packed && first + PACK <= end)
        fetch_pack(in, first, e);
    else
        fetch_spaced(in, first, 1, end, e);
}
