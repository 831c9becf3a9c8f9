#include "tools/counters/flop_loops.hpp"

#include <sys/auxv.h>
#include <sys/prctl.h>

#include <algorithm>

namespace rankscope::tools {
// The assembler repeats an instruction for each \r. Register 15 is the other operand, and all hold zeros.
#define FOR_COPIES(instruction) ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13\n" instruction "\n.endr\n"
#define FOR_ALL(instruction) ".irp r,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" instruction "\n.endr\n"
#define REGISTERS(p)                                                                                      \
    p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9", p "10", p "11", p "12", p "13", \
        p "14", p "15"

#if defined(__x86_64__)
#define LOOP(start, instruction, end)                                                \
    [](uint64_t rounds) {                                                            \
        asm volatile(start "1:\n" FOR_COPIES(instruction) "sub $1, %0\njnz 1b\n" end \
                     : "+r"(rounds)                                                  \
                     :                                                               \
                     : "cc", REGISTERS("xmm"));                                      \
    }
#define SSE(operation) LOOP(FOR_ALL("pxor %%xmm\\r, %%xmm\\r"), operation " %%xmm15, %%xmm\\r", "")
#define AVX(operation, p) LOOP("vzeroall\n", operation " %%" p "15, %%" p "15, %%" p "\\r", "vzeroupper")
#elif defined(__aarch64__)
#define LOOP(start, instruction)                                                                            \
    [](uint64_t rounds) {                                                                                   \
        asm volatile(                                                                                       \
            start FOR_ALL("movi v\\r\\().2d, #0") "1:\n" FOR_COPIES(instruction) "subs %0, %0, #1\nb.ne 1b" \
            : "+r"(rounds)                                                                                  \
            :                                                                                               \
            : "cc", REGISTERS("v"));                                                                        \
    }
#define VECTOR(operation, shape) LOOP("", operation " v\\r\\()." shape ", v15." shape ", v15." shape)
// No predicate is live in code that was compiled without SVE, nor in a function that has no other statement.
#define SVE(operation, shape)                 \
    LOOP(".arch_extension sve\nptrue p0.b\n", \
         operation " z\\r\\()." shape ", p0/m, z\\r\\()." shape ", z15." shape)
#endif

std::vector<FlopLoop> flop_loops() {
    std::vector<FlopLoop> loops;
    [[maybe_unused]] constexpr int addition = 1;
    [[maybe_unused]] constexpr int fma = 2;
    // A width of 0 bits means scalar.
    [[maybe_unused]] const auto add = [&](const std::string& name, int bits, int flops, auto on_doubles,
                                          auto on_singles) {
        const auto per_round = [&](int element_bits) {
            return static_cast<double>(FlopLoop::copies * flops * std::max(bits / element_bits, 1));
        };
        loops.push_back({name + "-double", on_doubles, per_round(64), true, bits == 0});
        loops.push_back({name + "-single", on_singles, per_round(32), false, bits == 0});
    };
#if defined(__x86_64__)
    add("scalar-add", 0, addition, SSE("addsd"), SSE("addss"));
    add("128-add", 128, addition, SSE("addpd"), SSE("addps"));
    if (__builtin_cpu_supports("avx"))
        add("256-add", 256, addition, AVX("vaddpd", "ymm"), AVX("vaddps", "ymm"));
    if (__builtin_cpu_supports("fma")) {
        add("scalar-fma", 0, fma, AVX("vfmadd231sd", "xmm"), AVX("vfmadd231ss", "xmm"));
        add("128-fma", 128, fma, AVX("vfmadd231pd", "xmm"), AVX("vfmadd231ps", "xmm"));
        add("256-fma", 256, fma, AVX("vfmadd231pd", "ymm"), AVX("vfmadd231ps", "ymm"));
    }
    if (__builtin_cpu_supports("avx512f")) {
        add("512-add", 512, addition, AVX("vaddpd", "zmm"), AVX("vaddps", "zmm"));
        add("512-fma", 512, fma, AVX("vfmadd231pd", "zmm"), AVX("vfmadd231ps", "zmm"));
    }
#elif defined(__aarch64__)
    add("scalar-add", 0, addition, LOOP("", "fadd d\\r, d15, d15"), LOOP("", "fadd s\\r, s15, s15"));
    add("scalar-fma", 0, fma, LOOP("", "fmadd d\\r, d15, d15, d15"), LOOP("", "fmadd s\\r, s15, s15, s15"));
    add("128-add", 128, addition, VECTOR("fadd", "2d"), VECTOR("fadd", "4s"));
    add("128-fma", 128, fma, VECTOR("fmla", "2d"), VECTOR("fmla", "4s"));
    if ((getauxval(AT_HWCAP) & HWCAP_SVE) != 0) {
        const int bits = 8 * (prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK);
        add("sve-add", bits, addition, SVE("fadd", "d"), SVE("fadd", "s"));
        add("sve-fma", bits, fma, SVE("fmla", "d"), SVE("fmla", "s"));
    }
#endif
    return loops;
}

}  // namespace rankscope::tools
