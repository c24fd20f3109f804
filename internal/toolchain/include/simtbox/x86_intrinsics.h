// Stands before and after the processor's intrinsics, so that the device pass gets through host code that uses them.
// WebAssembly has no __bf16: its types get a stand-in of the same size, and its operations are left out.
#if defined(__HIP_DEVICE_COMPILE__) && defined(__SIMT_ENTERS_INTRINSICS)
#pragma push_macro("__bf16")
#undef __bf16
#define __bf16 _Float16
#define __AVX512BF16INTRIN_H
#define __AVX512VLBF16INTRIN_H
#define __AVXNECONVERTINTRIN_H
#elif defined(__HIP_DEVICE_COMPILE__)
#pragma pop_macro("__bf16")
#endif
#undef __SIMT_ENTERS_INTRINSICS
