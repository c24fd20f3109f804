// A kernel in plain C, with a table in the module's data and an array on each thread's stack.
#define SIMT(name) __attribute__((import_module("simt"), import_name(#name))) name

unsigned SIMT(thread_idx)(unsigned axis);
void SIMT(barrier)(void);

static const float weights[4] = {1, 0.5f, 0.25f, 0.125f};

__attribute__((noinline)) static void split(int value, int* digits) {
    for (int i = 0; i < 4; ++i, value /= 10) digits[i] = value % 10;
}

__attribute__((export_name("weigh"))) void weigh(const int* in, float* out, float scale) {
    unsigned thread = thread_idx(0);
    int digits[4];
    split(in[thread], digits);
    barrier();  // threads that shared a stack would now see each other's digits
    out[thread] = scale * digits[thread % 4] * weights[thread % 4];
}
