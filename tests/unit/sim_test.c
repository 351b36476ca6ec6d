/* Hand-assembled kernels in extended mode, each run with and without the cycle model. */
#include "runtime/sim/sim.h"

#include <elf.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

enum { ZERO, RA, SP, A0 = 10, ID, MINE, X, Y, Z, T };
enum { DATA = 0x10000000, WORDS = 4096, MAX_CODE = 64 };
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#define R(opcode, funct3, funct7, rd, rs1, rs2)                                                    \
    ((opcode) | (rd) << 7 | (funct3) << 12 | (rs1) << 15 | (uint32_t)(rs2) << 20 |                 \
     (uint32_t)(funct7) << 25)
#define ADDI(rd, rs1, value) R(0x13, 0, 0, rd, rs1, value)
#define ANDI(rd, rs1, value) R(0x13, 7, 0, rd, rs1, value)
#define SLLI(rd, rs1, value) R(0x13, 1, 0, rd, rs1, value)
#define ADD(rd, rs1, rs2) R(0x33, 0, 0, rd, rs1, rs2)
#define LUI(rd, value) (0x37 | (rd) << 7 | (value))
#define LW(rd, offset, rs1) R(0x03, 2, 0, rd, rs1, offset)
#define SW(rs2, offset, rs1) R(0x23, 2, (offset) >> 5, (offset) & 31, rs1, rs2)
/* These go by a number of instructions, from -8 to 7. */
#define BRANCH(funct3, rs1, rs2, by)                                                               \
    R(0x63, funct3, (by) < 0 ? 127 : 0, ((by) * 4 & 30) | ((by) < 0), rs1, rs2)
#define BEQ(rs1, rs2, by) BRANCH(0, rs1, rs2, by)
#define BNE(rs1, rs2, by) BRANCH(1, rs1, rs2, by)
#define CSR(rd, csr) R(0x73, 2, 0, rd, ZERO, csr)
#define ATOMIC(funct5, rd, rs1, rs2) R(0x2f, 2, (funct5) << 2, rd, rs1, rs2)
#define WARP(funct3, rd, mask, value, lane) R(0x0b, funct3, (lane) << 2, rd, mask, value)
#define BARRIER R(0x73, 5, 0, ZERO, 0, 0x830)
#define RETURN R(0x67, 0, 0, ZERO, RA, 0)
#define PUSH 0x00050009
#define POP 0x00051009
#define ECALL 0x73
/* ID is threadIdx.x, and MINE points to that word of the data. */
#define START CSR(ID, SIM_CSR_THREAD_IDX), SLLI(T, ID, 2), LUI(MINE, DATA), ADD(MINE, MINE, T)

typedef struct {
    Elf32_Ehdr header;
    Elf32_Phdr segment;
    uint32_t code[MAX_CODE];
} Executable;

static unsigned char *window;
static uint32_t *data;
static bool is_untimed;
static char error[1024];

static Executable assemble(const uint32_t *code, size_t count) {
    Executable file = {
        .header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB},
                   .e_type = ET_EXEC,
                   .e_machine = EM_RISCV,
                   .e_phoff = offsetof(Executable, segment),
                   .e_phentsize = sizeof(Elf32_Phdr),
                   .e_phnum = 1},
        .segment = {PT_LOAD, offsetof(Executable, code), SIM_CODE, 0, 4 * count, 4 * count, PF_X}};
    memcpy(file.code, code, 4 * count);
    return file;
}

static Cudac2cSimOutcome run_file(const Executable *file, Cudac2cSimLaunch launch) {
    Cudac2cSimOptions options = {
        .is_extended = true, .is_untimed = is_untimed, .cycle_limit = 200000, .window = window};
    const char *refusal;
    Cudac2cSim *sim = cudac2c_sim_create(file, sizeof *file, &options, &refusal);
    if (!sim)
        return SIM_STOPPED;
    launch.name = "test";
    launch.entry = SIM_CODE;
    launch.allocations = &(Cudac2cSimRange){DATA, 4 * WORDS};
    launch.allocation_count = 1;
    Cudac2cSimOutcome outcome = cudac2c_sim_launch(sim, &launch);
    snprintf(error, sizeof error, "%s", cudac2c_sim_error(sim));
    cudac2c_sim_destroy(sim);
    return outcome;
}

static Cudac2cSimOutcome run(const uint32_t *code, size_t count, Cudac2cSimLaunch launch) {
    Executable file = assemble(code, count);
    return run_file(&file, launch);
}
#define RUN(code, blocks, threads, ...)                                                            \
    run(code, COUNT_OF(code),                                                                      \
        (Cudac2cSimLaunch){.grid = {blocks, 1, 1}, .block = {threads, 1, 1}, __VA_ARGS__})

static float real(uint32_t word) {
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static uint32_t word_of(double exact) {
    float value = (float)exact;
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return isnan(value) ? 0x7fc00000 : word;
}

/* Runs `instruction` on X and Y in the odd lanes, and wants `exact` of a, b, and sa, sb signed. */
#define CHECK(instruction, exact)                                                                  \
    do {                                                                                           \
        const uint32_t code[] = {                                                                  \
            START,           LW(X, 0, MINE), LW(Y, 1024, MINE), ANDI(Z, ID, 1),                    \
            BEQ(Z, ZERO, 2), instruction,    SW(Z, 0, MINE),    RETURN};                           \
        memcpy(data, inputs, sizeof inputs);                                                       \
        assert_int_equal(RUN(code, 1, 256), SIM_FINISHED);                                         \
        for (unsigned i = 0; i < 256; i++) {                                                       \
            uint64_t a = inputs[i], b = inputs[256 + i];                                           \
            int64_t sa = (int32_t)a, sb = (int32_t)b;                                              \
            (void)sa, (void)sb;                                                                    \
            assert_int_equal(data[i], i % 2 ? (uint32_t)(exact) : 0);                              \
        }                                                                                          \
    } while (0)
#define INTEGER(funct3, funct7) R(0x33, funct3, funct7, Z, X, Y)
#define FLOAT(funct3, funct7, rs2) R(0x53, funct3, funct7, Z, X, rs2)

static void arithmetic(void **state) {
    (void)state;
    static const uint32_t EDGES[] = {0,          1,          ~0u,        0x80000000,
                                     0x7fffffff, 0x7f800000, 0x3fc00000, 0xc0200000};
    uint32_t inputs[512];
    unsigned seed = 1;
    for (unsigned i = 0; i < 512; i++) {
        uint32_t edge = EDGES[i < 256 ? i / 2 % 8 : i / 16 % 8];
        inputs[i] = i % 256 < 128 ? edge : (uint32_t)rand_r(&seed) * 3;
    }
    CHECK(INTEGER(0, 0x20), a - b);
    CHECK(INTEGER(1, 0), a << b % 32);
    CHECK(INTEGER(2, 0), sa < sb);
    CHECK(INTEGER(3, 0), a < b);
    CHECK(INTEGER(5, 0), a >> b % 32);
    CHECK(INTEGER(5, 0x20), sa >> b % 32);
    CHECK(R(0x13, 3, 0, Z, X, -5), a < 0xfffffffb);
    CHECK(INTEGER(0, 1), a * b);
    CHECK(INTEGER(1, 1), sa * sb >> 32);
    CHECK(INTEGER(2, 1), sa * (int64_t)b >> 32);
    CHECK(INTEGER(3, 1), a * b >> 32);
    CHECK(INTEGER(4, 1), b ? sa / sb : -1);
    CHECK(INTEGER(5, 1), b ? a / b : ~0u);
    CHECK(INTEGER(6, 1), b ? sa % sb : sa);
    CHECK(INTEGER(7, 1), b ? a % b : a);
    CHECK(FLOAT(7, 0x00, Y), word_of((double)real(a) + real(b)));
    CHECK(FLOAT(7, 0x08, Y), word_of((double)real(a) * real(b)));
    CHECK(FLOAT(7, 0x0c, Y), word_of((double)real(a) / real(b)));
    CHECK(FLOAT(7, 0x2c, 0), word_of(sqrt(real(a))));
    CHECK(FLOAT(0, 0x50, Y), real(a) <= real(b));
    CHECK(FLOAT(1, 0x60, 0), (int64_t)fmax(fmin(trunc(real(a)), INT32_MAX), INT32_MIN));
    CHECK(FLOAT(2, 0x60, 1), (int64_t)fmax(fmin(floor(real(a)), UINT32_MAX), 0));
    CHECK(FLOAT(0, 0x68, 0), word_of(sa));
    CHECK(FLOAT(3, 0x68, 1), word_of(a) + (real(word_of(a)) < (double)a));
    CHECK(R(0x43, 7, X << 2, Z, X, Y), word_of(fmaf(real(a), real(b), real(a))));
}

/* More blocks than fit at once, each with a partial warp. */
static void every_thread_of_a_grid_runs_once(void **state) {
    (void)state;
    uint32_t code[MAX_CODE] = {ADDI(ID, ZERO, 0)};
    size_t count = 1;
    for (int i = 5; i >= 0; i--) {
        code[count++] = CSR(T, (i < 3 ? SIM_CSR_BLOCK_DIM : SIM_CSR_GRID_DIM) + i % 3);
        code[count++] = R(0x33, 0, 1, ID, ID, T);
        code[count++] = CSR(T, (i < 3 ? SIM_CSR_THREAD_IDX : SIM_CSR_BLOCK_IDX) + i % 3);
        code[count++] = ADD(ID, ID, T);
    }
    const uint32_t end[] = {SLLI(T, ID, 2), LUI(MINE, DATA),          ADD(MINE, MINE, T),
                            LW(X, 0, A0),   ATOMIC(0, ZERO, MINE, X), RETURN};
    memcpy(code + count, end, sizeof end);
    memset(data, 0, 4 * WORDS);
    Cudac2cSimLaunch launch = {.grid = {3, 4, 5},
                               .block = {7, 3, 2},
                               .argument = &(uint32_t){9},
                               .argument_bytes = 4,
                               .shared_bytes = 5000};
    assert_int_equal(run(code, count + COUNT_OF(end), launch), SIM_FINISHED);
    for (unsigned i = 0; i < WORDS; i++)
        assert_int_equal(data[i], i < 60 * 42 ? 9 : 0);
}

/* Even threads wait at a lower level, then end. The rest read the next odd thread's word. */
static void ended_threads_hold_up_no_barrier(void **state) {
    (void)state;
    const uint32_t code[] = {START,        CSR(Y, SIM_CSR_SHARED_BASE),
                             ADD(Y, Y, T), ANDI(Z, ID, 1),
                             PUSH,         BEQ(Z, ZERO, 7),
                             SW(ID, 0, Y), WARP(4, Z, ZERO, ID, 0),
                             LW(X, 8, Y),  BARRIER,
                             ADD(X, X, Z), SW(X, 0, MINE),
                             POP,          RETURN};
    assert_int_equal(RUN(code, 1, 100, .shared_bytes = 408), SIM_FINISHED);
    for (unsigned i = 1; i < 99; i += 2)
        assert_int_equal(data[i], i + 2 + 50);
    assert_int_equal(RUN(code, 1, 100, .shared_bytes = 404), SIM_STOPPED);
    assert_non_null(
        strstr(error, "404 bytes of shared memory, in thread (99,0,0) of block (0,0,0)"));
}

static void warp_operations_meet_across_branches(void **state) {
    (void)state;
    const uint32_t code[] = {START,
                             ADDI(Y, ZERO, -1),
                             ANDI(Z, ID, 1),
                             ADDI(T, ID, 1),
                             BEQ(Z, ZERO, 3),
                             WARP(3, X, Y, ID, T),
                             BEQ(ZERO, ZERO, 2),
                             WARP(3, X, Y, ID, T),
                             WARP(1, Z, Y, Z, 0),
                             SW(X, 0, MINE),
                             SW(Z, 1024, MINE),
                             RETURN};
    assert_int_equal(RUN(code, 1, 40), SIM_FINISHED);
    for (unsigned i = 0; i < 40; i++) {
        assert_int_equal(data[i], i == 31 ? 0 : i == 39 ? 39 : i + 1);
        assert_int_equal(data[256 + i], i < 32 ? 0xaaaaaaaa : 0xaa);
    }
}

static void unmet_warp_operation_is_a_deadlock(void **state) {
    (void)state;
    const uint32_t code[] = {
        START, ADDI(Y, ZERO, -1), BEQ(ID, ZERO, 2), WARP(0, ZERO, Y, 0, 0), BARRIER, RETURN};
    assert_int_equal(RUN(code, 1, 64), SIM_STOPPED);
    assert_non_null(strstr(error, "warp operation can never be met, in thread (1,0,0)"));
}

/* The lock's holder waits at the pop for lanes that spin until it lets go. */
static void spin_lock_in_a_warp(void **state) {
    (void)state;
    const uint32_t code[] = {LUI(MINE, DATA),
                             ADDI(Y, ZERO, 1),
                             PUSH,
                             ADDI(X, ZERO, 0),
                             ATOMIC(5, X, MINE, Y),
                             BNE(X, ZERO, -2),
                             POP,
                             LW(Z, 4, MINE),
                             ADDI(Z, Z, 1),
                             SW(Z, 4, MINE),
                             ATOMIC(1, ZERO, MINE, ZERO),
                             RETURN};
    data[0] = data[1] = 0;
    assert_int_equal(RUN(code, 1, 35), SIM_FINISHED);
    assert_int_equal(data[1], 35);
}

static void reservations_and_pairs(void **state) {
    (void)state;
    const uint32_t counting[] = {LUI(MINE, DATA),       ATOMIC(2, X, MINE, 0), ADDI(X, X, 3),
                                 ATOMIC(3, Y, MINE, X), BNE(Y, ZERO, -3),      RETURN};
    data[0] = 0;
    assert_int_equal(RUN(counting, 2, 20), SIM_FINISHED);
    assert_int_equal(data[0], 120);

    /* Each thread expects (its number, 7) and offers (the next number, 7). */
    const uint32_t swapping[] = {CSR(20, SIM_CSR_THREAD_IDX),
                                 ADDI(21, ZERO, 7),
                                 ADDI(22, 20, 1),
                                 ADDI(23, ZERO, 7),
                                 LUI(MINE, DATA),
                                 R(0x2f, 3, 5 << 2, 20, MINE, 22),
                                 RETURN};
    for (data[1] = 6; data[1] <= 7; data[1]++) {
        data[0] = 0;
        assert_int_equal(RUN(swapping, 1, 5), SIM_FINISHED);
        assert_int_equal(data[0], data[1] == 7 ? 5 : 0);
    }
}

static bool double_the_word(Cudac2cSim *sim, unsigned thread, uint32_t registers[8], void *most) {
    uint32_t word;
    assert_false(cudac2c_sim_read(sim, thread, DATA - 1, &word, sizeof word));
    assert_true(cudac2c_sim_read(sim, thread, registers[0], &word, sizeof word));
    registers[0] = 2 * word;
    return word <= *(uint32_t *)most;
}

static void host_reads_a_private_stack(void **state) {
    (void)state;
    const uint32_t code[] = {START, ADDI(A0, SP, -8), SW(ID, 0, A0),
                             ECALL, SW(A0, 0, MINE),  RETURN};
    assert_int_equal(RUN(code, 1, 70, .host_call = double_the_word, .host_data = &(uint32_t){69}),
                     SIM_FINISHED);
    for (unsigned i = 0; i < 70; i++)
        assert_int_equal(data[i], 2 * i);
    assert_int_equal(RUN(code, 9, 70, .host_call = double_the_word, .host_data = &(uint32_t){68}),
                     SIM_KERNEL_FAILED);
}

/* Damaged headers and damaged code are refused or stopped, whatever they then do. */
static void damage_never_crashes(void **state) {
    (void)state;
    const uint32_t code[] = {START,
                             PUSH,
                             LW(X, 0, MINE),
                             BNE(X, ID, 2),
                             SW(ID, 0, SP),
                             POP,
                             WARP(3, X, ZERO, ID, ID),
                             ATOMIC(0, X, MINE, X),
                             FLOAT(1, 0x60, 0),
                             BARRIER,
                             RETURN};
    unsigned seed = 1, outcomes[3] = {0};
    for (int round = 0; round < 400; round++) {
        Executable file = assemble(code, COUNT_OF(code));
        for (int flips = 0; flips < 2; flips++)
            ((unsigned char *)&file)[rand_r(&seed) % (offsetof(Executable, code) + sizeof code)] ^=
                1 << rand_r(&seed) % 8;
        outcomes[run_file(&file, (Cudac2cSimLaunch){.grid = {2, 1, 1}, .block = {33, 1, 1}})]++;
    }
    assert_true(outcomes[SIM_FINISHED] > 40 && outcomes[SIM_STOPPED] > 40);
}

int main(void) {
    window = mmap(NULL, 1ull << 32, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (window == MAP_FAILED)
        return 1;
    data = (uint32_t *)(window + DATA);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic),
        cmocka_unit_test(every_thread_of_a_grid_runs_once),
        cmocka_unit_test(ended_threads_hold_up_no_barrier),
        cmocka_unit_test(warp_operations_meet_across_branches),
        cmocka_unit_test(unmet_warp_operation_is_a_deadlock),
        cmocka_unit_test(spin_lock_in_a_warp),
        cmocka_unit_test(reservations_and_pairs),
        cmocka_unit_test(host_reads_a_private_stack),
        cmocka_unit_test(damage_never_crashes),
    };
    int failures = cmocka_run_group_tests_name("timed", tests, NULL, NULL);
    is_untimed = true;
    return failures + cmocka_run_group_tests_name("untimed", tests, NULL, NULL);
}
