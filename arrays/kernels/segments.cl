/* Adds up the columns from each of `starts` to the next. `lanes` items share a segment, and each
 * gives its own part of the sum. */
KERNEL run(GLOBAL T *parts, GLOBAL const long *starts, IDENTITY_PARAMS, INDEX segments,
           INDEX lanes INPUT_PARAMS) {
    inputs in = INPUT_VALUES;
    INDEX segment = GLOBAL_ID / lanes;
    if (segment >= segments)
        return;
    INDEX end = (INDEX)starts[segment + 1];
    INDEX column = (INDEX)starts[segment] + GLOBAL_ID % lanes;
    T total = IDENTITY;
    while (column < end) {
        T sum = IDENTITY;
        for (int k = 0; k < 256 && column < end; k++, column += lanes)
            sum = combine(sum, value_at(in, column).r0);
        total = combine(total, sum);
    }
    parts[GLOBAL_ID] = total;
}
