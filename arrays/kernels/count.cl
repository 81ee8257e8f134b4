/* Counts how often each number below `bins` occurs in an expression. A group takes `span` columns,
 * and counts in local memory if the bins fit there. */

#define LOCAL_BINS 4096

/* A count has two words, since not every device has atomics of 64 bits. */
FUNCTION void add_to(GLOBAL unsigned *counts, long bin, unsigned more) {
    if (ATOMIC_ADD(counts + 2 * bin, more) > ~more)
        ATOMIC_ADD(counts + 2 * bin + 1, 1U);
}

FUNCTION void note(GLOBAL unsigned *counts, LOCAL unsigned *near, long bins, long bin) {
    if ((unsigned long)bin >= (unsigned long)bins)
        return;
    if (bins > LOCAL_BINS)
        add_to(counts, bin, 1);
    else if (SERIAL)
        near[bin]++;
    else
        ATOMIC_ADD(near + bin, 1U);
}

KERNEL run(GLOBAL unsigned *counts, long bins, INDEX columns, INDEX span, int packed INPUT_PARAMS) {
    SHARED unsigned near[LOCAL_BINS];
    inputs in = INPUT_VALUES;
    int used = bins > LOCAL_BINS ? 0 : (int)bins;
    for (int bin = ITEM_ID; bin < used; bin += GROUP)
        near[bin] = 0;
    BARRIER();
    INDEX column = GROUP_ID * span, end = LESSER(column + span, columns);
#if HAS_WARPS
    for (; packed && column + ROUNDS * GROUP * PACK <= end; column += ROUNDS * GROUP * PACK) {
        element e[ROUNDS][PACK];
        UNROLLED for (int j = 0; j < ROUNDS; j++)
            fetch_pack(in, column + (j * GROUP + ITEM_ID) * PACK, e[j]);
        UNROLLED for (int k = 0; k < ROUNDS * PACK; k++)
            note(counts, near, bins, compute(in, e[k / PACK][k % PACK]).r0);
    }
#endif
    for (column += ITEM_ID; column < end; column += GROUP)
        note(counts, near, bins, value_at(in, column).r0);
    BARRIER();
    for (int bin = ITEM_ID; bin < used; bin += GROUP)
        if (near[bin])
            add_to(counts, bin, near[bin]);
}
