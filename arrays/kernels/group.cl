/* A scan over the items of a group, in their order, with combine() on the type T. */

#if HAS_WARPS

#define SCAN_ROOM (GROUP / 32)

FUNCTION T from_lane_below(T value, int distance) {
#if IS_COMPLEX
    value.x = __shfl_up_sync(~0U, value.x, distance);
    value.y = __shfl_up_sync(~0U, value.y, distance);
    return value;
#else
    return (T)__shfl_up_sync(~0U, +value, distance);
#endif
}

/* Gives what the items before this one make together, and in `total` what all do. Every item must
 * call it. `room` has SCAN_ROOM elements. */
FUNCTION T group_scan(T value, T identity, LOCAL T *room, T *total) {
    int lane = ITEM_ID % 32, warp = ITEM_ID / 32;
    UNROLLED for (int distance = 1; distance < 32; distance *= 2) {
        T below = from_lane_below(value, distance);
        if (lane >= distance)
            value = combine(below, value);
    }
    if (lane == 31)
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
    value = from_lane_below(value, 1);
    return lane ? combine(before, value) : before;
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
