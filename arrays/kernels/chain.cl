/* Scans the rows of an expression in one pass. It is CUDA C, for a GPU that starts a launch's
 * groups in order.
 *
 * A group scans one tile, and posts the tile's total on `board`. The last of each GROUP tiles also
 * posts the total of that block of tiles. A group then waits for the blocks before its own, and for
 * the tiles before it in its block. No group waits for another's carry, and the order in which
 * totals are combined never changes, so neither do the roundings. */

#define TILE (ROUNDS * PACK * GROUP)
#define WORDS ((sizeof(T) + 3) / 4)

/* Each word on the board is 0 until it has 32 bits of a total, and a 1 above them. */
typedef union {
    T value;
    unsigned words[WORDS];
} posting;

FUNCTION void post(volatile unsigned long *board, INDEX slot, T value) {
    posting own = {};
    own.value = value;
    UNROLLED for (int k = 0; k < WORDS; k++)
        board[slot * WORDS + k] = 1UL << 32 | own.words[k];
}

FUNCTION T await(volatile unsigned long *board, INDEX slot) {
    posting found;
    UNROLLED for (int k = 0; k < WORDS; k++) {
        unsigned long word;
        while (!(word = board[slot * WORDS + k]))
            ;
        found.words[k] = (unsigned)word;
    }
    return found.value;
}

/* What the first `count` totals from `slot` on make together; at most GROUP of them. */
FUNCTION T gather(unsigned long *board, INDEX slot, int count, T identity, T *room) {
    T total;
    group_scan(ITEM_ID < count ? await(board, slot + ITEM_ID) : identity, identity, room, &total);
    return total;
}

/* A row has a slot for each tile, and then one for each block. */
FUNCTION T find_carry(unsigned long *board, INDEX tiles, INDEX tile, T own, T identity, T *room) {
    INDEX block = tile / GROUP;
    if (ITEM_ID == 0)
        post(board, tile, own);
    T near = gather(board, block * GROUP, tile % GROUP, identity, room), far = identity;
    if (ITEM_ID == 0 && tile % GROUP == GROUP - 1)
        post(board, tiles + block, combine(near, own));
    for (INDEX first = 0; first < block; first += GROUP)
        far = combine(far,
                      gather(board, tiles + first, LESSER(block - first, GROUP), identity, room));
    return combine(far, near);
}

KERNEL run(unsigned long *board, IDENTITY_PARAMS, INDEX columns, INDEX tiles,
           int packed INPUT_PARAMS) {
    SHARED T room[SCAN_ROOM];
    inputs in = INPUT_VALUES;
    INDEX row = GROUP_ID / tiles, tile = GROUP_ID % tiles;
    in = seek(in, row);

    /* A warp has ROUNDS runs of 32 packs, one after another. */
    int lane = ITEM_ID % 32;
    INDEX start = tile * TILE + ((ITEM_ID - lane) * ROUNDS + lane) * PACK;
    bool whole = packed && (tile + 1) * TILE <= columns;
    element e[ROUNDS][PACK];
    if (whole) {
        UNROLLED for (int j = 0; j < ROUNDS; j++)
            fetch_pack(in, start + j * 32 * PACK, e[j]);
    } else {
        UNROLLED for (int j = 0; j < ROUNDS; j++)
            fetch_spaced(in, LESSER(start + j * 32 * PACK, columns - 1), 1, columns, e[j]);
    }
    T identity = IDENTITY, of_warp = identity, of_tile, sums[ROUNDS][PACK];
    UNROLLED for (int j = 0; j < ROUNDS; j++) {
        UNROLLED for (int k = 0; k < PACK; k++) {
            T value = start + j * 32 * PACK + k < columns ? compute(in, e[j][k]).r0 : identity;
            sums[j][k] = k ? combine(sums[j][k - 1], value) : value;
        }
        T so_far = combine(of_warp, warp_scan(sums[j][PACK - 1]));
        T below = from_lane(so_far, lane - 1);
        UNROLLED for (int k = 0; k < PACK; k++)
            sums[j][k] = combine(lane ? below : of_warp, sums[j][k]);
        of_warp = from_lane(so_far, 31);
    }
    T carry = warps_scan(of_warp, identity, room, &of_tile);
    board += row * (tiles + tiles / GROUP) * WORDS;
    carry = combine(find_carry(board, tiles, tile, of_tile, identity, room), carry);

    UNROLLED for (int j = 0; j < ROUNDS; j++) {
        INDEX first = start + j * 32 * PACK;
        UNROLLED for (int k = 0; k < PACK; k++)
            sums[j][k] = combine(carry, sums[j][k]);
        if (whole)
            store_pack(in, first, sums[j]);
        UNROLLED for (int k = 0; k < PACK; k++)
            if (!whole && first + k < columns)
                store(in, first + k, sums[j][k]);
    }
}
