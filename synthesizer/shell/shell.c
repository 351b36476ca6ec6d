/* Prints the shell: its ports, and the wiring of the core to the fixed modules. */
#include "synthesizer/shell/shell.h"
#include "ir/basics.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PAGE_BYTES = 4096, LONGEST_BURST = 256, NARROWEST_BUS = 32 };
/* Widths that are not constants. */
enum { DATA_BITS = -1, STROBE_BITS = -2, CONTROL_ADDRESS_BITS = -3 };

typedef struct {
    const char *name;
    bool is_output;
    int bits;
    /* Of a master's signal that no fixed module is wired to: its value. */
    enum { WIRED, ZERO, SIZE_OF_BEAT, INCREMENTING, BUFFERABLE, IGNORED } tie;
} Signal;

static const Signal CONTROL_SIGNALS[] = {
    {"AWVALID", false, 1},
    {"AWREADY", true, 1},
    {"AWADDR", false, CONTROL_ADDRESS_BITS},
    {"WVALID", false, 1},
    {"WREADY", true, 1},
    {"WDATA", false, 32},
    {"WSTRB", false, 4},
    {"BVALID", true, 1},
    {"BREADY", false, 1},
    {"BRESP", true, 2},
    {"ARVALID", false, 1},
    {"ARREADY", true, 1},
    {"ARADDR", false, CONTROL_ADDRESS_BITS},
    {"RVALID", true, 1},
    {"RREADY", false, 1},
    {"RDATA", true, 32},
    {"RRESP", true, 2},
};

static const Signal MASTER_SIGNALS[] = {
    {"AWVALID", true, 1},
    {"AWREADY", false, 1},
    {"AWADDR", true, 64},
    {"AWID", true, 1, ZERO},
    {"AWLEN", true, 8},
    {"AWSIZE", true, 3, SIZE_OF_BEAT},
    {"AWBURST", true, 2, INCREMENTING},
    {"AWLOCK", true, 1, ZERO},
    {"AWCACHE", true, 4, BUFFERABLE},
    {"AWPROT", true, 3, ZERO},
    {"AWQOS", true, 4, ZERO},
    {"WVALID", true, 1},
    {"WREADY", false, 1},
    {"WDATA", true, DATA_BITS},
    {"WSTRB", true, STROBE_BITS},
    {"WLAST", true, 1},
    {"BVALID", false, 1},
    {"BREADY", true, 1},
    {"BID", false, 1, IGNORED},
    {"BRESP", false, 2},
    {"ARVALID", true, 1},
    {"ARREADY", false, 1},
    {"ARADDR", true, 64},
    {"ARID", true, 1, ZERO},
    {"ARLEN", true, 8},
    {"ARSIZE", true, 3, SIZE_OF_BEAT},
    {"ARBURST", true, 2, INCREMENTING},
    {"ARLOCK", true, 1, ZERO},
    {"ARCACHE", true, 4, BUFFERABLE},
    {"ARPROT", true, 3, ZERO},
    {"ARQOS", true, 4, ZERO},
    {"RVALID", false, 1},
    {"RREADY", true, 1},
    {"RID", false, 1, IGNORED},
    {"RDATA", false, DATA_BITS},
    {"RRESP", false, 2},
    {"RLAST", false, 1, IGNORED},
};

/* A wire of one direction of a bundle: its name after the core's prefix, and in a fixed module. */
typedef struct {
    const char *suffix, *port;
    int bits;
} Wire;

static const Wire WIRES[] = {
    {"valid", "request_valid", 1},      {"ready", "request_ready", 1},
    {"address", "request_address", 64}, {"count", "request_count", 32},
    {"size", "request_size", 3},        {"data_valid", "data_valid", 1},
    {"data_ready", "data_ready", 1},    {"data", "data", DATA_BITS},
    {"done_valid", "done_valid", 1},    {"done_ready", "done_ready", 1},
};
enum { READ_WIRES = COUNT_OF(WIRES) - 2, WRITE_WIRES = COUNT_OF(WIRES) };

typedef struct {
    Arena *arena;
    const Design *design;
    FILE *out;
} Shell;

unsigned bus_bits(const Bundle *bundle) {
    return bundle->data_bits > NARROWEST_BUS ? bundle->data_bits : NARROWEST_BUS;
}

unsigned burst_beats(const Bundle *bundle, const Channel *channel) {
    unsigned beats = LONGEST_BURST;
    while (beats > 1 && (beats > channel->max_burst || beats * bus_bits(bundle) / 8 > PAGE_BYTES))
        beats /= 2;
    return beats;
}

static unsigned at_least(unsigned value, unsigned least) {
    return value > least ? value : least;
}

static const char *range(const Shell *shell, uint64_t bits) {
    return bits == 1 ? "" : arena_printf(shell->arena, "[%" PRIu64 ":0] ", bits - 1);
}

static bool is_read_signal(const Signal *signal) {
    return signal->name[0] == 'R' || starts_with(signal->name, "AR");
}

static const Channel *channel_of(const Bundle *bundle, const Signal *signal) {
    return is_read_signal(signal) ? &bundle->read : &bundle->write;
}

/* `bundle` is NULL for a control signal. */
static unsigned signal_bits(const Shell *shell, const Bundle *bundle, const Signal *signal) {
    return signal->bits == DATA_BITS              ? bus_bits(bundle)
           : signal->bits == STROBE_BITS          ? bus_bits(bundle) / 8
           : signal->bits == CONTROL_ADDRESS_BITS ? control_address_bits(shell->design)
                                                  : (unsigned)signal->bits;
}

static void print_port(const Shell *shell, const Bundle *bundle, const Signal *signal) {
    fprintf(shell->out, "    %s wire %s%s_%s_%s,\n", signal->is_output ? "output" : "input ",
            range(shell, signal_bits(shell, bundle, signal)), bundle ? "m_axi" : "s_axi",
            bundle ? bundle->name : "control", signal->name);
}

static void print_ports(const Shell *shell) {
    const Design *design = shell->design;
    fprintf(shell->out, "module %s (\n    input  wire ap_clk,\n    input  wire ap_rst_n,\n\n",
            design->name);
    for (size_t i = 0; i < COUNT_OF(CONTROL_SIGNALS); i++)
        print_port(shell, NULL, &CONTROL_SIGNALS[i]);
    for (size_t b = 0; b < design->bundles.count; b++) {
        fputc('\n', shell->out);
        for (size_t i = 0; i < COUNT_OF(MASTER_SIGNALS); i++)
            print_port(shell, &design->bundles.at[b], &MASTER_SIGNALS[i]);
    }
    fprintf(shell->out,
            "\n`ifdef " PROBES_MACRO "\n    output wire [%zu:0] probes,\n`endif\n"
            "    // verilator lint_off SYMRSVDWORD\n    output wire interrupt\n"
            "    // verilator lint_on SYMRSVDWORD\n);\n",
            design->probes.count - 1);
}

/* Each instance starts with its clock and reset, so that a comma leads every other connection. */
static void open_instance(const Shell *shell, const char *module, const char *name) {
    fprintf(shell->out, "\n    %s %s (\n        .clk(ap_clk),\n        .rst(rst)", module, name);
}

static void connect(const Shell *shell, const char *port, const char *signal) {
    fprintf(shell->out, ",\n        .%s(%s)", port, signal);
}

static void close_instance(const Shell *shell) {
    fputs("\n    );\n", shell->out);
}

static const char *joined(const Shell *shell, const char *prefix, const char *suffix) {
    return arena_printf(shell->arena, "%s_%s", prefix, suffix);
}

static void declare_wires(const Shell *shell, const char *prefix, size_t count,
                          unsigned data_bits) {
    for (size_t i = 0; i < count; i++)
        fprintf(shell->out, "    wire %s%s_%s;\n",
                range(shell, WIRES[i].bits == DATA_BITS ? data_bits : (unsigned)WIRES[i].bits),
                prefix, WIRES[i].suffix);
}

static void connect_wires(const Shell *shell, const char *prefix, size_t count) {
    for (size_t i = 0; i < count; i++)
        connect(shell, WIRES[i].port, joined(shell, prefix, WIRES[i].suffix));
}

/* What the core asks of, or gives to, one direction of a master. */
typedef struct {
    const char *prefix;
    unsigned item_bits, queue;
} Client;

static void print_half(const Shell *shell, const Bundle *bundle, const Channel *channel,
                       Client client) {
    bool reads = channel == &bundle->read;
    const char *half = joined(shell, bundle->name, reads ? "reader" : "writer");
    fprintf(shell->out, "    wire %s_error;\n", half);
    open_instance(shell,
                  arena_printf(shell->arena,
                               "cudac2c_%s #(\n        .BUS_BITS(%u), .ITEM_BITS(%u), "
                               ".MAX_BURST(%u), .OUTSTANDING(%u), .QUEUE(%u)\n    )",
                               reads ? "reader" : "writer", bus_bits(bundle), client.item_bits,
                               burst_beats(bundle, channel), at_least(channel->outstanding, 1),
                               at_least(client.queue, 2)),
                  half);
    connect_wires(shell, client.prefix, reads ? READ_WIRES : WRITE_WIRES);
    connect(shell, "error", joined(shell, half, "error"));
    for (const Signal *signal = MASTER_SIGNALS; signal < MASTER_SIGNALS + COUNT_OF(MASTER_SIGNALS);
         signal++)
        if (signal->tie == WIRED && channel_of(bundle, signal) == channel)
            connect(shell, signal->name,
                    arena_printf(shell->arena, "m_axi_%s_%s", bundle->name, signal->name));
    close_instance(shell);
}

/* Gives the cache, as the reader's client. */
static Client print_cache(const Shell *shell, const Bundle *bundle, Client core) {
    const char *lines = joined(shell, bundle->name, "line");
    declare_wires(shell, lines, READ_WIRES, bus_bits(bundle));
    open_instance(shell,
                  arena_printf(shell->arena,
                               "cudac2c_cache #(\n        .BUS_BITS(%u), .ITEM_BITS(%u), "
                               ".LINES(%u), .LINE_BEATS(%u), .QUEUE(%u)\n    )",
                               bus_bits(bundle), core.item_bits, bundle->cache_lines,
                               at_least(bundle->cache_line_bytes * 8 / bus_bits(bundle), 1),
                               at_least(core.queue, 2)),
                  joined(shell, bundle->name, "cache"));
    connect(shell, "flush", "start");
    connect_wires(shell, core.prefix, READ_WIRES);
    for (size_t i = 0; i < READ_WIRES; i++)
        connect(shell, joined(shell, "line", WIRES[i].suffix),
                joined(shell, lines, WIRES[i].suffix));
    close_instance(shell);
    return (Client){lines, bus_bits(bundle), 0};
}

static unsigned tied_value(const Bundle *bundle, const Signal *signal) {
    return signal->tie == SIZE_OF_BEAT   ? (unsigned)__builtin_ctz(bus_bits(bundle) / 8)
           : signal->tie == INCREMENTING ? 1
           : signal->tie == BUFFERABLE   ? 3
                                         : 0;
}

/* The signals that no fixed module is wired to. */
static void print_ties(const Shell *shell, const Bundle *bundle) {
    const char *ignored = "";
    for (size_t i = 0; i < COUNT_OF(MASTER_SIGNALS); i++) {
        const Signal *signal = &MASTER_SIGNALS[i];
        const char *name = arena_printf(shell->arena, "m_axi_%s_%s", bundle->name, signal->name);
        if (signal->tie == WIRED && channel_of(bundle, signal)->is_used)
            continue;
        if (signal->is_output)
            fprintf(shell->out, "    assign %s = %u'd%u;\n", name,
                    signal_bits(shell, bundle, signal), tied_value(bundle, signal));
        else
            ignored = arena_printf(shell->arena, "%s,\n        %s", ignored, name);
    }
    fprintf(shell->out, "    wire %s_unused = &{%s\n    };\n", bundle->name, ignored + 1);
}

static void print_master(const Shell *shell, const Bundle *bundle) {
    fprintf(shell->out, "\n    // The master m_axi_%s.\n", bundle->name);
    print_ties(shell, bundle);
    if (bundle->read.is_used) {
        Client client = {joined(shell, bundle->name, "read"), bundle->data_bits,
                         bundle->read.queue};
        fputc('\n', shell->out);
        declare_wires(shell, client.prefix, READ_WIRES, client.item_bits);
        if (bundle->cache_lines)
            client = print_cache(shell, bundle, client);
        print_half(shell, bundle, &bundle->read, client);
    }
    if (bundle->write.is_used) {
        Client client = {joined(shell, bundle->name, "write"), bundle->data_bits,
                         bundle->write.queue};
        fputc('\n', shell->out);
        declare_wires(shell, client.prefix, WRITE_WIRES, client.item_bits);
        print_half(shell, bundle, &bundle->write, client);
    }
}

static void connect_namesakes(const Shell *shell, const char *prefix, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *name = joined(shell, prefix, WIRES[i].suffix);
        connect(shell, name, name);
    }
}

static void print_core(const Shell *shell) {
    const Design *design = shell->design;
    open_instance(shell, joined(shell, design->name, "core"), "core");
    connect(shell, "start", "start && !is_misaligned");
    connect(shell, "done", "done");
    for (size_t i = 0; i < design->arguments.count; i++) {
        const Argument *argument = &design->arguments.at[i];
        connect(shell, joined(shell, "arg", argument->name),
                arena_printf(shell->arena, "arguments[8*'h%02" PRIx64 "+:%" PRIu64 "]",
                             argument_register(design, i), 8 * argument->bytes));
    }
    if (design->result_bytes)
        connect(shell, "result", "result");
    connect(shell, "probes", "states");
    for (size_t i = 0; i < design->bundles.count; i++) {
        const Bundle *bundle = &design->bundles.at[i];
        connect_namesakes(shell, joined(shell, bundle->name, "read"),
                          bundle->read.is_used ? READ_WIRES : 0);
        connect_namesakes(shell, joined(shell, bundle->name, "write"),
                          bundle->write.is_used ? WRITE_WIRES : 0);
    }
    close_instance(shell);
}

static const char *either(const Shell *shell, const char *terms, const char *term) {
    return terms ? arena_printf(shell->arena, "%s ||\n        %s", terms, term) : term;
}

static void print_errors(const Shell *shell) {
    const Design *design = shell->design;
    const char *errors = NULL, *faults = NULL, *strays = NULL;
    for (size_t i = 0; i < design->bundles.count; i++) {
        const Bundle *bundle = &design->bundles.at[i];
        if (bundle->read.is_used)
            errors = either(shell, errors, joined(shell, bundle->name, "reader_error"));
        if (bundle->write.is_used)
            errors = either(shell, errors, joined(shell, bundle->name, "writer_error"));
    }
    for (size_t i = 0; i < design->probes.count; i++)
        if (design->probes.at[i].kind == PROBE_FAULT)
            faults = either(shell, faults, arena_printf(shell->arena, "states[%zu]", i));
    for (size_t i = 0; i < design->arguments.count; i++)
        if (design->arguments.at[i].bundle >= 0 && design->arguments.at[i].alignment > 1)
            strays = either(shell, strays,
                            arena_printf(shell->arena, "|arguments[8*'h%02" PRIx64 "+:%d]",
                                         argument_register(design, i),
                                         __builtin_ctzll(design->arguments.at[i].alignment)));
    fprintf(shell->out,
            "\n    wire bus_error = %s;\n    wire fault = %s;\n"
            "    wire is_misaligned = %s;\n",
            errors ? errors : "1'b0", faults ? faults : "1'b0", strays ? strays : "1'b0");
}

static void print_control(const Shell *shell) {
    const Design *design = shell->design;
    open_instance(shell, control_module(shell->arena, design), "control");
    for (size_t i = 0; i < COUNT_OF(CONTROL_SIGNALS); i++)
        connect(shell, CONTROL_SIGNALS[i].name,
                joined(shell, "s_axi_control", CONTROL_SIGNALS[i].name));
    connect(shell, "irq", "interrupt");
    connect(shell, "start", "start");
    connect(shell, "arguments", "arguments");
    connect(shell, "done", "done || (start && is_misaligned)");
    connect(shell, "result", design->result_bytes ? "result" : "1'b0");
    connect(shell, "errors", "{start && is_misaligned, fault, bus_error}");
    close_instance(shell);
}

void print_shell_ports(Arena *arena, const Design *design, FILE *out) {
    print_ports(&(Shell){arena, design, out});
}

void print_master_ties(Arena *arena, const Design *design, const Bundle *bundle, FILE *out) {
    print_ties(&(Shell){arena, design, out}, bundle);
}

const char *shell_verilog(Arena *arena, const Design *design) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    const Shell shell = {arena, design, out};
    print_ports(&shell);
    fprintf(out,
            "    wire rst = !ap_rst_n;\n    wire start, done;\n"
            "    wire [%u:0] arguments;  // each lies at its register's offset\n"
            "    wire [%zu:0] states;\n    wire unused = &{arguments, states};\n",
            (8u << control_address_bits(design)) - 1, design->probes.count - 1);
    if (design->result_bytes)
        fprintf(out, "    wire %sresult;\n", range(&shell, 8 * design->result_bytes));
    fputs("`ifdef " PROBES_MACRO "\n    assign probes = states;\n`endif\n", out);
    for (size_t i = 0; i < design->bundles.count; i++)
        print_master(&shell, &design->bundles.at[i]);
    print_errors(&shell);
    print_control(&shell);
    print_core(&shell);
    fputs("endmodule\n", out);
    fclose(out);
    const char *verilog = arena_strdup(arena, text);
    free(text);
    return verilog;
}
