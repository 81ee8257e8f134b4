/* Binary search, for one type T of any kind. */

/* How many of the sorted elements come before `value` or, with `right`, do not come after it. */
FUNCTION long F(search_)(GLOBAL const T *sorted, long count, T value, long right) {
    long low = 0, high = count;
    while (low < high) {
        long middle = (low + high) >> 1;
        T found = sorted[middle];
        if (right ? !F(precedes_)(value, found) : F(precedes_)(found, value))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
