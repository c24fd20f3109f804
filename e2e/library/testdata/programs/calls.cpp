__aicore__ int collatz_steps(int n) {
    int steps = 0;
    for (; n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

__aicore__ int block_total(int value) {
    __ubuf__ int total;
    if (threadIdx.x == 0) total = 0;
    asc_syncthreads();
    asc_atomic_add(&total, value);
    asc_syncthreads();
    return total;
}
