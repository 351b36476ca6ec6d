/* The coalescer agrees with SIMTight's rules, written out here a lane at a time. */
#include "runtime/sim/coalesce.h"
#include "runtime/sim/sim.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define DRAM 0x10000000u

static MemoryRequest strided(uint32_t base, uint32_t stride, unsigned width, bool is_load) {
    Lanes address;
    for (unsigned lane = 0; lane < LANES; lane++)
        address.lane[lane] = base + lane * stride;
    MemoryRequest request;
    cudac2c_sim_coalesce(&request, &address, ALL_LANES, width, is_load);
    return request;
}

static unsigned total(MemoryRequest request) {
    unsigned sum = 0;
    for (unsigned i = 0; i < request.count; i++)
        sum += request.passes[i] % PASS_SRAM;
    return sum;
}

static void known_patterns(void **state) {
    (void)state;
    assert_int_equal(total(strided(DRAM, 4, 4, true)), 2);
    assert_int_equal(total(strided(DRAM + 4, 4, 4, true)), 32);
    assert_int_equal(total(strided(DRAM, 0, 4, false)), 1);
    assert_int_equal(total(strided(DRAM, 2, 2, true)), 1);
    assert_int_equal(total(strided(DRAM, 1, 1, true)), 1);
    assert_int_equal(total(strided(DRAM + 3, 4, 1, true)), 2);
    assert_int_equal(total(strided(SIM_SHARED, 0, 4, true)), 1);
    assert_int_equal(total(strided(SIM_SHARED, 0, 4, false)), 32);
    assert_int_equal(total(strided(SIM_SHARED + 12, 4, 4, true)), 2);
    assert_int_equal(total(strided(SIM_SHARED, 64, 4, true)), 32);
}

static unsigned plain_bank_cycles(const uint32_t *address, uint32_t pending) {
    unsigned cycles = 0;
    for (; pending; cycles++) {
        bool is_taken[16] = {false};
        for (unsigned port = 0; port < 16; port++) {
            unsigned lane = pending >> port & 1 ? port : port + 16, bank = address[lane] / 4 % 16;
            if (pending >> lane & 1 && !is_taken[bank]) {
                is_taken[bank] = true;
                pending ^= 1u << lane;
            }
        }
    }
    return cycles;
}

/* Takes one pass's lanes out of `pending`. */
static unsigned plain_pass(const uint32_t *address, uint32_t *pending, unsigned width,
                           bool is_load) {
    uint32_t lead = address[lowest(*pending)], leader = *pending & -*pending;
    uint32_t words = 0, narrow = 0, same = 0, shared = 0;
    FOR_LANES(i, *pending) {
        uint32_t a = address[i];
        words |= (uint32_t)(a / 128 == lead / 128 && a / 4 % 32 == i && a % 4 == lead % 4) << i;
        narrow |= (uint32_t)(a / (32 * width) == lead / (32 * width) && a / width % 32 == i) << i;
        same |= (uint32_t)(a == lead) << i;
        shared |= (uint32_t)(a >= SIM_SHARED) << i;
    }
    if (shared & leader) {
        *pending &= ~shared;
        return PASS_SRAM + (is_load && same == shared ? 1 : plain_bank_cycles(address, shared));
    }
    bool by_words = width == 4 || (words & leader && words != leader);
    uint32_t candidate = by_words ? words : narrow;
    bool is_block = candidate & leader && candidate != leader;
    *pending &= ~(is_block ? candidate : same);
    return is_block && by_words ? 2 : 1;
}

static void random_patterns(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        unsigned width = 1u << rand_r(&seed) % 3, noise = rand_r(&seed) % 4;
        uint32_t base = rand_r(&seed) % 2 ? DRAM : SIM_SHARED, stride = width << rand_r(&seed) % 3;
        uint32_t pending = round % 2 ? ALL_LANES : (uint32_t)rand_r(&seed) * 2 + 1;
        Lanes address;
        for (unsigned lane = 0; lane < LANES; lane++) {
            address.lane[lane] = base + (round % 7 ? lane * stride : 0);
            if ((unsigned)rand_r(&seed) % 8 < noise)
                address.lane[lane] = (rand_r(&seed) % 8 ? base : DRAM) + rand_r(&seed) % 70 * width;
        }
        MemoryRequest request;
        cudac2c_sim_coalesce(&request, &address, pending, width, round % 3);
        unsigned count = 0;
        while (pending)
            assert_int_equal(request.passes[count++],
                             plain_pass(address.lane, &pending, width, round % 3));
        assert_int_equal(request.count, count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(known_patterns),
                                       cmocka_unit_test(random_patterns)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
