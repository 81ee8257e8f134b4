// One generation of Conway's Game of Life, on a board whose edges meet.
kernel void life(global const uchar *now, global uchar *next) {
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1), block = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            block += now[(y + dy + height) % height * width + (x + dx + width) % width];
    next[y * width + x] = block == 3 || (block == 4 && now[y * width + x]);
}
