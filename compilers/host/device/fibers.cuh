/* Switches between fibers.
 *
 * The switch is inline and names every register as clobbered, so the compiler saves only those in
 * use, and each barrier has a jump of its own for the processor to predict. The C library's
 * swapcontext makes a system call, and takes some fifty times as long. */
namespace __yoke {

#define YOKE_TEN(prefix)                                                                           \
    prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6",            \
        prefix "7", prefix "8", prefix "9"

#if defined __x86_64__
YOKE_INLINE void switch_fiber(fiber *from, fiber *to) {
    asm volatile("leaq 1f(%%rip), %%rax\n"
                 "movq %%rsp, (%0)\n"
                 "movq %%rbp, 8(%0)\n"
                 "movq %%rax, 16(%0)\n"
                 "movq (%1), %%rsp\n"
                 "movq 8(%1), %%rbp\n"
                 "jmpq *16(%1)\n"
                 "1: endbr64"
                 : "+D"(from), "+S"(to)
                 :
                 : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
                   YOKE_TEN("xmm"),
#ifdef __AVX512F__
                   YOKE_TEN("xmm1"), YOKE_TEN("xmm2"), "xmm30", "xmm31", "k0", "k1", "k2", "k3",
                   "k4", "k5", "k6", "k7",
#else
                   "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15",
#endif
                   "memory", "cc");
}
#elif defined __aarch64__
YOKE_INLINE void switch_fiber(fiber *from, fiber *to) {
    register fiber *x0 asm("x0") = from;
    register fiber *x1 asm("x1") = to;
    asm volatile("mov x2, sp\n"
                 "adr x3, 1f\n"
                 "stp x2, x29, [%0]\n"
                 "str x3, [%0, 16]\n"
                 "ldp x2, x29, [%1]\n"
                 "ldr x16, [%1, 16]\n"
                 "mov sp, x2\n"
                 "br x16\n"
                 "1: hint 36" /* bti j */
                 : "+r"(x0), "+r"(x1)
                 :
                 : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", YOKE_TEN("x1"), "x20", "x21",
                   "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30", YOKE_TEN("v"),
                   YOKE_TEN("v1"), YOKE_TEN("v2"), "v30", "v31",
#ifdef __ARM_FEATURE_SVE
                   YOKE_TEN("p"), "p10", "p11", "p12", "p13", "p14", "p15",
#endif
                   "memory", "cc");
}
#else
#error "CUDA C runs only on x86-64 and AArch64 processors"
#endif

} // namespace __yoke
