/* Scans the rows of an expression with combine(), in chunks of `span` columns. It takes two passes.
 * The first, with TOTALS, gives each chunk's total. The second starts each chunk from `carries`,
 * which is the scan of those totals. With SELECT, r0 is 1 or 0, and the second pass packs the r1 of
 * the ones into `selected`. */

#if TOTALS
#define OUTPUT_PARAMS GLOBAL T *totals
#define CARRY(part, chunk) IDENTITY
#define SINK(in, column, r, sum)
#else
#define CARRY(part, chunk) ((chunk) ? carries[(part)-1] : IDENTITY)
#if SELECT
#define OUTPUT_PARAMS GLOBAL const T *carries, GLOBAL SECOND *selected, long most
#define SINK(in, column, r, sum)                                                                   \
    if ((r).r0 && (sum) <= most)                                                              \
    selected[(sum)-1] = (r).r1
#else
#define OUTPUT_PARAMS GLOBAL const T *carries
#define SINK(in, column, r, sum) store(in, column, sum)
#endif
#endif

#if ALONE

/* An item takes a chunk of `depth` rows by itself. Neighbouring items take neighbouring rows. */
KERNEL run(OUTPUT_PARAMS, IDENTITY_PARAMS, INDEX rows, INDEX columns, INDEX chunks, INDEX span,
           INDEX depth INPUT_PARAMS) {
    inputs all = INPUT_VALUES;
    INDEX bands = (rows + depth - 1) / depth, chunk = GLOBAL_ID / bands;
    INDEX top = GLOBAL_ID % bands * depth, bottom = LESSER(top + depth, rows);
    if (chunk >= chunks)
        return;
    INDEX first = chunk * span, end = LESSER(first + span, columns);
    for (INDEX row = top; row < bottom; row++) {
        inputs in = seek(all, row);
        T carry = CARRY(row * chunks + chunk, chunk), sum = IDENTITY;
#if SELECT
        /* A branch for each element would be mispredicted half the time. */
        for (INDEX column = first; column < end;) {
            SECOND kept[256];
            int count = 0;
            for (INDEX stop = LESSER(column + 256, end); column < stop; column++) {
                result r = value_at(in, column);
                kept[count] = r.r1;
                count += r.r0;
            }
            count = (int)LESSER(count, most - carry);
            for (int k = 0; k < count; k++)
                selected[carry + k] = kept[k];
            carry += count;
        }
#else
        for (INDEX column = first; column < end; column++) {
            result r = value_at(in, column);
            sum = combine(sum, r.r0);
            SINK(in, column, r, combine(carry, sum));
        }
#endif
#if TOTALS
        totals[row * chunks + chunk] = sum;
#endif
    }
}

#else

/* A group takes a chunk, ROUNDS packs for each item at a time. The second pass goes through the
 * chunks backwards, since the cache still holds the last ones. */
KERNEL run(OUTPUT_PARAMS, IDENTITY_PARAMS, INDEX rows, INDEX columns, INDEX chunks, INDEX span,
           int packed INPUT_PARAMS) {
    SHARED T room[SCAN_ROOM];
    inputs in = INPUT_VALUES;
    INDEX part = TOTALS ? GROUP_ID : rows * chunks - 1 - GROUP_ID, chunk = part % chunks;
    INDEX end = LESSER((chunk + 1) * span, columns);
    in = seek(in, part / chunks);
    T identity = IDENTITY, carry = CARRY(part, chunk), total;
    for (INDEX start = chunk * span; start < end; start += ROUNDS * GROUP * PACK) {
        element e[ROUNDS][PACK];
        if (HAS_WARPS && packed && start + ROUNDS * GROUP * PACK <= end) {
            UNROLLED for (int j = 0; j < ROUNDS; j++)
                fetch_pack(in, start + (j * GROUP + ITEM_ID) * PACK, e[j]);
        } else {
            UNROLLED for (int j = 0; j < ROUNDS; j++)
                fetch_spaced(in, LESSER(start + (j * GROUP + ITEM_ID) * PACK, end - 1), 1, end,
                             e[j]);
        }
        UNROLLED for (int j = 0; j < ROUNDS; j++) {
            INDEX first = start + (j * GROUP + ITEM_ID) * PACK;
            result r[PACK];
            T sums[PACK];
            UNROLLED for (int k = 0; k < PACK; k++) {
                r[k] = compute(in, e[j][k]);
                T value = first + k < end ? r[k].r0 : identity;
                sums[k] = k ? combine(sums[k - 1], value) : value;
            }
#if TOTALS && COMMUTES
            carry = combine(carry, sums[PACK - 1]);
#else
            T before = combine(carry, group_scan(sums[PACK - 1], identity, room, &total));
            carry = combine(carry, total);
            UNROLLED for (int k = 0; k < PACK; k++)
                sums[k] = combine(before, sums[k]);
#endif
            bool whole = HAS_WARPS && !TOTALS && !SELECT && packed && first + PACK <= end;
#if !TOTALS && !SELECT
            if (whole)
                store_pack(in, first, sums);
#endif
            UNROLLED for (int k = 0; k < PACK; k++)
                if (!whole && first + k < end) {
                    SINK(in, first + k, r[k], sums[k]);
                }
        }
    }
#if TOTALS
#if COMMUTES
    group_scan(carry, identity, room, &total);
    carry = total;
#endif
    if (ITEM_ID == 0)
        totals[part] = carry;
#endif
}

#endif
