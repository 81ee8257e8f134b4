/* A scan over the items of a group, in their order, with combine() on the type T.
 * group_scan gives what the items before this one make together, and in `total` what all do. Every
 * item must call it. `room` has SCAN_ROOM elements. */

#if HAS_WARPS

#define SCAN_ROOM (GROUP / 32)

/* A lane below 0 gives any value. */
FUNCTION T from_lane(T value, int lane) {
#if IS_COMPLEX
    value.x = __shfl_sync(~0U, value.x, lane & 31);
    value.y = __shfl_sync(~0U, value.y, lane & 31);
    return value;
#else
    return (T)__shfl_sync(~0U, +value, lane & 31);
#endif
}

/* What this lane and those below it make together. */
FUNCTION T warp_scan(T value) {
    int lane = ITEM_ID % 32;
    UNROLLED for (int distance = 1; distance < 32; distance *= 2) {
        T below = from_lane(value, lane - distance);
        if (lane >= distance)
            value = combine(below, value);
    }
    return value;
}

/* group_scan for whole warps, whose last lanes have their values. */
FUNCTION T warps_scan(T value, T identity, LOCAL T *room, T *total) {
    int warp = ITEM_ID / 32;
    if (ITEM_ID % 32 == 31)
        room[warp] = value;
    BARRIER();
    T before = identity, sum = room[0];
    UNROLLED for (int other = 1; other < SCAN_ROOM; other++) {
        if (other == warp)
            before = sum;
        sum = combine(sum, room[other]);
    }
    BARRIER();
    *total = sum;
    return before;
}

FUNCTION T group_scan(T value, T identity, LOCAL T *room, T *total) {
    int lane = ITEM_ID % 32;
    value = warp_scan(value);
    T before = warps_scan(value, identity, room, total), below = from_lane(value, lane - 1);
    return lane ? combine(before, below) : before;
}

#else

#define SCAN_ROOM GROUP

FUNCTION T group_scan(T value, T identity, LOCAL T *room, T *total) {
    room[ITEM_ID] = value;
    BARRIER();
    for (int distance = 1; distance < GROUP; distance *= 2) {
        if (ITEM_ID >= distance)
            value = combine(room[ITEM_ID - distance], value);
        BARRIER();
        room[ITEM_ID] = value;
        BARRIER();
    }
    *total = room[GROUP - 1];
    T before = ITEM_ID ? room[ITEM_ID - 1] : identity;
    BARRIER();
    return before;
}

#endif
