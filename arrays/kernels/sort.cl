/* A stable sort of the rows of a matrix. Elements move as their bits, in the unsigned type KEY.
 * With PLACES, each takes along where it came from.
 *
 * A short row is sorted in one STEP, by counting each element's rank. Others take a radix sort,
 * a byte at a time: count the digits of each chunk, scan those counts (scan.cl), and move. */

#define STEP_RANK 0
#define STEP_COUNT 1
#define STEP_MOVE 2

#if KEY_BYTES == 8
#define KEY unsigned long
#elif KEY_BYTES == 4
#define KEY unsigned int
#elif KEY_BYTES == 2
#define KEY unsigned short
#else
#define KEY unsigned char
#endif
#define TOP_BIT ((KEY)1 << (8 * KEY_BYTES - 1))
#define DIGITS 256

/* Bits that compare as the element does. `flip` inverts the sign bit of a signed integer, and every
 * bit for a descending sort. Both zeros give the same, and so does every NaN. */
FUNCTION KEY ordered(KEY bits, KEY flip) {
#if REAL_KEYS
    KEY size = bits & ~TOP_BIT, infinity = (KEY)(KEY_BYTES == 4 ? 0x7f800000UL : 0x7ffUL << 52);
    bits = size > infinity ? ~(KEY)0 : bits & TOP_BIT ? TOP_BIT - size : TOP_BIT + size;
#endif
    return bits ^ flip;
}

#define DIGIT(bits) ((int)(ordered(bits, (KEY)flip) >> shift) & (DIGITS - 1))
#define KEY_PARAMS GLOBAL const KEY *all, long offset, unsigned long flip, INDEX columns

#if PLACES
/* The first pass has no places to read: they are the columns. */
#define OUTPUT_PARAMS GLOBAL KEY *sorted, GLOBAL T *places, GLOBAL const T *earlier
#define MOVE_PLACE(to, start, column) places[to] = shift ? earlier[(start) + (column)] : (T)(column)
#else
#define OUTPUT_PARAMS GLOBAL KEY *sorted
#define MOVE_PLACE(to, start, column)
#endif

/* Counts lie by row, then digit, then chunk. So their scan tells where each one's elements go. */
#define COUNT_AT(digit) ((row * DIGITS + (digit)) * chunks + chunk)
#define START_OF(digit) ((digit) || chunk ? ends[COUNT_AT(digit) - 1] : 0)

#if STEP == STEP_RANK

KERNEL run(KEY_PARAMS, OUTPUT_PARAMS, INDEX count, INDEX span) {
    const int shift = 0;
    INDEX first = GLOBAL_ID * span, end = LESSER(first + span, count);
    for (INDEX at = first; at < end; at++) {
        INDEX column = at % columns, start = at - column, rank = 0;
        GLOBAL const KEY *keys = all + offset + start;
        KEY own = ordered(keys[column], (KEY)flip);
        for (INDEX other = 0; other < columns; other++) {
            KEY key = ordered(keys[other], (KEY)flip);
            rank += (key < own) | ((key == own) & (other < column));
        }
        sorted[start + rank] = keys[column];
        MOVE_PLACE(start + rank, start, column);
    }
}

#elif STEP == STEP_COUNT

KERNEL run(KEY_PARAMS, GLOBAL T *counts, INDEX chunks, INDEX span, int shift) {
    SHARED unsigned found[DIGITS];
    INDEX row = GROUP_ID / chunks, chunk = GROUP_ID % chunks;
    INDEX column = chunk * span, end = LESSER(column + span, columns);
    GLOBAL const KEY *keys = all + offset + row * columns;
    for (int digit = ITEM_ID; digit < DIGITS; digit += GROUP)
        found[digit] = 0;
    BARRIER();
#if SERIAL
    for (; column < end; column++)
        found[DIGIT(keys[column])]++;
#else
    for (; column + ROUNDS * GROUP <= end; column += ROUNDS * GROUP) {
        KEY own[ROUNDS];
        UNROLLED for (int k = 0; k < ROUNDS; k++)
            own[k] = keys[column + k * GROUP + ITEM_ID];
        UNROLLED for (int k = 0; k < ROUNDS; k++)
            ATOMIC_ADD(found + DIGIT(own[k]), 1U);
    }
    for (column += ITEM_ID; column < end; column += GROUP)
        ATOMIC_ADD(found + DIGIT(keys[column]), 1U);
#endif
    BARRIER();
    for (int digit = ITEM_ID; digit < DIGITS; digit += GROUP)
        counts[COUNT_AT(digit)] = (T)found[digit];
}

#elif SERIAL

KERNEL run(KEY_PARAMS, OUTPUT_PARAMS, GLOBAL const T *ends, INDEX chunks, INDEX span, int shift,
           INDEX parts) {
    INDEX row = GROUP_ID / chunks, chunk = GROUP_ID % chunks, start = row * columns;
    INDEX end = LESSER((chunk + 1) * span, columns), next[DIGITS];
    for (int digit = 0; digit < DIGITS; digit++)
        next[digit] = start + (INDEX)START_OF(digit);
    for (INDEX column = chunk * span; column < end; column++) {
        KEY key = all[offset + start + column];
        INDEX to = next[DIGIT(key)]++;
        sorted[to] = key;
        MOVE_PLACE(to, start, column);
    }
}

#else

/* A group has an item for each digit, and its chunk is a tile of ROUNDS keys for each item. Each
 * warp (32 items) ranks its part of the tile. The tile is then sorted in local memory, so that keys
 * of one digit are written together. */
#define WARPS (GROUP / 32)
#define TILE (ROUNDS * GROUP)
#if HAS_WARPS
#define WARP_BARRIER() __syncwarp()
#else
#define WARP_BARRIER() BARRIER()
#endif

KERNEL run(KEY_PARAMS, OUTPUT_PARAMS, GLOBAL const T *ends, INDEX chunks, INDEX span, int shift,
           INDEX parts) {
    SHARED KEY staged[TILE];
    SHARED unsigned short sources[PLACES ? TILE : 1], seen[WARPS][DIGITS];
    SHARED unsigned masks[WARPS][DIGITS];
    SHARED T room[SCAN_ROOM], moves[DIGITS];
    INDEX part = parts - 1 - GROUP_ID; /* the cache still holds the last that were counted */
    INDEX row = part / chunks, chunk = part % chunks, start = row * columns, column = chunk * TILE;
    GLOBAL const KEY *keys = all + offset + start + column;
    int valid = (int)LESSER(TILE, columns - column);
    int lane = ITEM_ID % 32, warp = ITEM_ID / 32, first = warp * 32 * ROUNDS + lane;

    /* Past the end stand keys with the last digit, which therefore stay at the end. */
    KEY own[ROUNDS];
    int spots[ROUNDS];
    UNROLLED for (int k = 0; k < ROUNDS; k++)
        own[k] = first + 32 * k < valid ? keys[first + 32 * k] : 0;
    T destination = START_OF(ITEM_ID);
    UNROLLED for (int digit = lane; digit < DIGITS; digit += 32) {
        seen[warp][digit] = 0;
        masks[warp][digit] = 0;
    }
    WARP_BARRIER();
    UNROLLED for (int k = 0; k < ROUNDS; k++) {
        int digit = first + 32 * k < valid ? DIGIT(own[k]) : DIGITS - 1;
        /* The lanes that have this digit, as bits. This is quicker than eight ballots. */
        ATOMIC_OR(&masks[warp][digit], 1U << lane);
        WARP_BARRIER();
        unsigned peers = masks[warp][digit];
        int rank = seen[warp][digit] + COUNT_BITS(peers & ((1U << lane) - 1));
        WARP_BARRIER();
        if (peers >> lane == 1) {
            seen[warp][digit] = (unsigned short)(rank + 1);
            masks[warp][digit] = 0;
        }
        WARP_BARRIER();
        spots[k] = rank * DIGITS + digit;
    }
    BARRIER();

    int counts[WARPS], sum = 0;
    UNROLLED for (int other = 0; other < WARPS; other++) {
        counts[other] = sum;
        sum += seen[other][ITEM_ID];
    }
    T total, before = group_scan((T)sum, 0, room, &total);
    UNROLLED for (int other = 0; other < WARPS; other++)
        seen[other][ITEM_ID] = (unsigned short)(before + counts[other]);
    moves[ITEM_ID] = destination - before;
    BARRIER();

    UNROLLED for (int k = 0; k < ROUNDS; k++) {
        int spot = seen[warp][spots[k] & (DIGITS - 1)] + (spots[k] >> 8);
        staged[spot] = own[k];
        if (PLACES)
            sources[spot] = (unsigned short)(first + 32 * k);
    }
    BARRIER();
    UNROLLED for (int k = 0; k < ROUNDS; k++) {
        int spot = k * GROUP + ITEM_ID;
        if (spot < valid) {
            KEY key = staged[spot];
            INDEX to = start + (INDEX)moves[DIGIT(key)] + spot;
            sorted[to] = key;
            MOVE_PLACE(to, start, column + sources[spot]);
        }
    }
}

#endif
