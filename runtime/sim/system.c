/* Control and status registers, calls to the host, and instructions that cannot run. */
#include "runtime/sim/machine.h"

/* clang-format off */
enum {
    CSR_FLOAT_FLAGS = 1, CSR_FLOAT_CONTROL = 3,
    CSR_PRINT = 0x800, CSR_HALT, CSR_CAN_SEND, CSR_SEND, CSR_CAN_RECEIVE, CSR_RECEIVE,
    CSR_CAN_COMMAND = 0x820, CSR_START = 0x823, CSR_HAS_REPLY, CSR_REPLY, CSR_SET_ARGUMENT,
    CSR_SET_WARPS, CSR_ASK_COUNTER,
    CSR_WARP_COMMAND = 0x830, CSR_ARGUMENT,
    CSR_CYCLES = 0xC00, CSR_CYCLES_HIGH = 0xC80, CSR_THREAD = 0xF14,
};
enum { COUNTER_CYCLES, COUNTER_INSTRUCTIONS, COUNTER_RETRIES = 5, COUNTER_DRAM = 9 };
/* clang-format on */
enum { COMMAND_TERMINATE = 1, COMMAND_SUCCESS = 2, FUNCT3_IMMEDIATE = 4 };

static _Noreturn void refuse_csr(Cudac2cSim *sim, const Warp *warp, uint32_t csr) {
    STOP(sim, warp, lowest(warp->active), "a trap or an unreachable point also compiles to this",
         "illegal instruction: the %s has no CSR 0x%03x", warp->number == CPU ? "CPU" : "SIMT core",
         csr);
}

static uint32_t counter(const Counters *counters, uint32_t id) {
    return id == COUNTER_CYCLES         ? counters->cycles
           : id == COUNTER_INSTRUCTIONS ? counters->instructions
           : id == COUNTER_RETRIES      ? counters->retries
           : id == COUNTER_DRAM         ? counters->dram_beats
                                        : 0;
}

static void end_program(Cudac2cSim *sim) {
    sim->warps[CPU].active = 0;
}

static void await_input(Cudac2cSim *sim) {
    Host *host = &sim->host;
    if (host->next_input == EOF && host->input) {
        fflush(host->output);
        host->next_input = fgetc(host->input);
    }
    if (host->next_input == EOF)
        STOP(sim, &sim->warps[CPU], 0, "give it more on standard input",
             "the program waits for input that will never come");
}

static void reply(Host *host, uint32_t value) {
    host->reply = value;
    host->has_reply = true;
}

static uint32_t read_cpu_csr(Cudac2cSim *sim, uint32_t csr) {
    Host *host = &sim->host;
    switch (csr) {
    case CSR_CAN_SEND:
    case CSR_CAN_COMMAND:
        return 1;
    case CSR_CAN_RECEIVE:
        await_input(sim);
        return 1;
    case CSR_RECEIVE: {
        await_input(sim);
        int byte = host->next_input;
        host->next_input = EOF;
        return byte;
    }
    case CSR_HAS_REPLY:
        return host->has_reply;
    case CSR_REPLY:
        host->has_reply = false;
        return host->reply;
    case CSR_CYCLES:
    case CSR_CYCLES_HIGH:
        return host->cycles >> (csr == CSR_CYCLES ? 0 : 32);
    case CSR_THREAD:
        return 0;
    default:
        refuse_csr(sim, &sim->warps[CPU], csr);
    }
}

/* False if the CSR is not one that acts on a write. */
static bool write_cpu_csr(Cudac2cSim *sim, uint32_t csr, uint32_t value) {
    Host *host = &sim->host;
    if (csr == CSR_SEND && (unsigned char)value)
        fputc((unsigned char)value, host->output);
    else if (csr == CSR_SEND)
        end_program(sim);
    else if (csr == CSR_SET_ARGUMENT)
        host->argument = value;
    else if (csr == CSR_SET_WARPS)
        host->warps_per_block = value % WARPS;
    else if (csr == CSR_START)
        reply(host, cudac2c_sim_start(sim, value));
    else if (csr == CSR_ASK_COUNTER)
        reply(host, counter(&sim->kernel.counters, value));
    else
        return false;
    return true;
}

static uint32_t axis_of(Cudac2cExtent extent, uint32_t axis) {
    return axis == 0 ? extent.x : axis == 1 ? extent.y : extent.z;
}

static uint32_t read_simt_csr(Cudac2cSim *sim, const Warp *warp, unsigned lane, uint32_t csr) {
    const Kernel *kernel = &sim->kernel;
    uint32_t axis = csr % 4;
    if (csr == CSR_THREAD)
        return warp->number * LANES + lane;
    if (csr == CSR_ARGUMENT)
        return kernel->argument;
    if (sim->options.is_extended && csr == SIM_CSR_SHARED_BASE)
        return warp->shared.base;
    if (kernel->grid && axis < 3 && csr - axis == SIM_CSR_THREAD_IDX)
        return axis_of(cudac2c_sim_thread_index(kernel, warp, lane), axis);
    if (kernel->grid && axis < 3 && csr - axis == SIM_CSR_BLOCK_IDX)
        return axis_of(cudac2c_sim_block_index(kernel, warp), axis);
    if (kernel->grid && axis < 3 && csr - axis == SIM_CSR_BLOCK_DIM)
        return axis_of(kernel->grid->block, axis);
    if (kernel->grid && axis < 3 && csr - axis == SIM_CSR_GRID_DIM)
        return axis_of(kernel->grid->grid, axis);
    refuse_csr(sim, warp, csr);
}

static void end_kernel(Cudac2cSim *sim, Warp *warp, KernelResult result) {
    sim->kernel.result = result;
    sim->kernel.live = 0;
    warp->active = warp->peers = 0;
}

static void command_warp(Cudac2cSim *sim, Warp *warp, uint32_t command) {
    bool terminates = command & COMMAND_TERMINATE;
    if (warp->active != ALL_LANES && !sim->options.is_extended)
        STOP(sim, warp, lowest(~warp->active),
             "put noclPush and noclPop round the code where the lanes part, or use extended mode",
             "the rest of its warp is at %s without this thread",
             terminates ? "the kernel's end" : "a barrier");
    if (terminates && !(command & COMMAND_SUCCESS) && sim->kernel.result == KERNEL_SUCCEEDED) {
        cudac2c_sim_report(sim, warp, lowest(warp->active), NULL, "the kernel ended with failure");
        sim->kernel.result = KERNEL_FAILED;
    }
    (terminates ? cudac2c_sim_terminate : cudac2c_sim_wait_at_barrier)(sim, warp);
}

/* Every CSR acts either when it is read or when it is written, and ignores the other. */
static void access_csr(Cudac2cSim *sim, Warp *warp, const Instruction *in) {
    uint32_t csr = in->immediate;
    uint32_t value =
        in->detail & FUNCT3_IMMEDIATE ? in->rs1 : warp->x[in->rs1].lane[lowest(warp->active)];
    Lanes *result = &warp->x[in->rd];
    if (csr == CSR_WARP_COMMAND && warp->number != CPU) {
        command_warp(sim, warp, value);
        return;
    }
    if (csr == CSR_HALT) {
        longjmp(sim->escape, HALTED);
    } else if (csr == CSR_PRINT) {
        fprintf(sim->host.output ? sim->host.output : stdout, "0x%08x\n", value);
    } else if (csr >= CSR_FLOAT_FLAGS && csr <= CSR_FLOAT_CONTROL && sim->options.is_extended) {
        FOR_LANES(lane, warp->active)
            result->lane[lane] = 0;
    } else if (warp->number != CPU) {
        FOR_LANES(lane, warp->active)
            result->lane[lane] = read_simt_csr(sim, warp, lane, csr);
    } else if (!write_cpu_csr(sim, csr, value)) {
        result->lane[0] = read_cpu_csr(sim, csr);
    }
    warp->pc += 4;
}

static void call_host(Cudac2cSim *sim, Warp *warp, const Cudac2cSimLaunch *launch) {
    FOR_LANES(lane, warp->active) {
        uint32_t registers[8];
        for (unsigned i = 0; i < 8; i++)
            registers[i] = warp->x[A0 + i].lane[lane];
        if (!launch->host_call(sim, warp->number * LANES + lane, registers, launch->host_data)) {
            cudac2c_sim_report(sim, warp, lane, NULL, "the kernel was stopped");
            end_kernel(sim, warp, KERNEL_FAILED);
            return;
        }
        for (unsigned i = 0; i < 8; i++)
            warp->x[A0 + i].lane[lane] = registers[i];
    }
    warp->pc += 4;
}

static void run_illegal(Cudac2cSim *sim, Warp *warp, const Instruction *in) {
    unsigned lane = lowest(warp->active);
    if (warp->pc == SIM_BOOT && warp->number == CPU)
        end_program(sim);
    else if (warp->pc == SIM_BOOT && sim->kernel.grid)
        cudac2c_sim_terminate(sim, warp);
    else if (in == sim->code + sim->code_count)
        STOP(sim, warp, lane, "look for a bad function pointer, or an overrun of a private array",
             "a jump leaves the program's code");
    else
        STOP(sim, warp, lane,
             "build for rv32ima_zicsr_zfinx with -ffp-contract=off; compare-and-swap and fused "
             "multiply-add need extended mode",
             "illegal instruction 0x%08x", in->immediate);
}

void cudac2c_sim_system(Cudac2cSim *sim, Warp *warp, const Instruction *in) {
    const Cudac2cSimLaunch *launch = sim->kernel.grid;
    const char *name = in->op == OP_ECALL ? "ecall" : "ebreak";
    if (in->op == OP_CSR) {
        access_csr(sim, warp, in);
    } else if (in->op == OP_ILLEGAL) {
        run_illegal(sim, warp, in);
    } else if (in->op == OP_HANG) {
        STOP(sim, warp, lowest(warp->active), "NoCL's assert does this after printing its message",
             "the program spins for ever");
    } else if (warp->number == CPU) {
        STOP(sim, warp, 0, "there is no operating system to call", "the CPU cannot run %s", name);
    } else if (in->op == OP_ECALL && launch && launch->host_call) {
        call_host(sim, warp, launch);
    } else {
        cudac2c_sim_report(sim, warp, lowest(warp->active), NULL, "the kernel ended at %s", name);
        end_kernel(sim, warp, KERNEL_EXCEPTION);
    }
}
