/* Prints a system's top module: the wiring of its cores to the fixed modules. */
#include "ir/basics.h"
#include "synthesizer/shell/shell.h"
#include "synthesizer/system/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Each has links of its own, so none ever waits for another. */
typedef enum { READ_REQUESTS, READ_ANSWERS, WRITE_REQUESTS, WRITE_ANSWERS, NETWORKS } Network;

static const char *const SUFFIXES[NETWORKS] = {"ar", "r", "w", "b"};

/* Flits from one source, and the signals with which others take them. */
typedef struct {
    const char *name;
    StringVector takers;
} FlitStream;

typedef struct {
    Arena *arena;
    const System *system;
    FILE *wires, *out;
    unsigned key_bits, cores;
    VECTOR(FlitStream *) streams;
} Printer;

#define TEXT(p, ...) arena_printf((p)->arena, __VA_ARGS__)

static unsigned flit_bits(const Printer *p, Network network, unsigned key_bits) {
    unsigned bits = p->system->bits, request = 41 - (unsigned)__builtin_ctz(bits / 8);
    const unsigned widths[NETWORKS] = {request, bits + 2, bits + bits / 8 + request, 1};
    return widths[network] + key_bits;
}

static FlitStream *stream_of(Printer *p, const char *source, Network network) {
    const char *name = TEXT(p, "%s_%s", source, SUFFIXES[network]);
    FOR_EACH(FlitStream, known, p->streams)
        if (same_text(known->name, name))
            return known;
    FlitStream *stream = NEW(p->arena, FlitStream);
    stream->name = name;
    PUSH(p->arena, p->streams, stream);
    fprintf(p->wires, "    wire %s_valid, %s_ready;\n    wire [%u:0] %s;\n", name, name,
            flit_bits(p, network, p->key_bits) - 1, name);
    return stream;
}

/* Connects the ports of an instance that give flits. */
static void give(Printer *p, const char *port, const char *source, Network network) {
    const char *name = stream_of(p, source, network)->name;
    fprintf(p->out, ",\n        .%s_valid(%s_valid), .%s_ready(%s_ready), .%s(%s)", port, name,
            port, name, port, name);
}

/* And those that take them. */
static void take(Printer *p, const char *port, const char *source, Network network) {
    FlitStream *stream = stream_of(p, source, network);
    const char *takes = TEXT(p, "%s_taken%zu", stream->name, stream->takers.count);
    PUSH(p->arena, stream->takers, takes);
    fprintf(p->wires, "    wire %s;\n", takes);
    fprintf(p->out, ",\n        .%s_valid(%s_valid), .takes_%s(%s), .%s(%s)", port, stream->name,
            port, takes, port, stream->name);
}

static void open_instance(const Printer *p, const char *module, const char *parameters,
                          const char *name) {
    fprintf(p->out, "\n    cudac2c_%s #(%s) %s (\n        .clk(ap_clk), .rst(rst)", module,
            parameters, name);
}

static void close_instance(const Printer *p) {
    fputs("\n    );\n", p->out);
}

/* `names` are separated by spaces. */
static void connect_all(const Printer *p, const char *ports, const char *signals,
                        const char *names) {
    char *rest = arena_strdup(p->arena, names);
    for (const char *name; (name = strtok_r(rest, " ", &rest));)
        fprintf(p->out, ",\n        .%s%s(%s%s)", ports, name, signals, name);
}

static const char READ_SIGNALS[] = "ARVALID ARREADY ARADDR ARLEN RVALID RREADY RDATA RRESP RLAST";
static const char WRITE_SIGNALS[] =
    "AWVALID AWREADY AWADDR AWLEN WVALID WREADY WDATA WSTRB WLAST BVALID BREADY BRESP";

static const char *master_name(const Printer *p, const Master *master) {
    return TEXT(p, "master%td", master - p->system->masters.at);
}

static bool uses(const Printer *p, const Master *master, Network network) {
    const Bundle *bundle = bundle_of(p->system, master);
    return network < WRITE_REQUESTS ? bundle->read.is_used : bundle->write.is_used;
}

static void print_adapter(Printer *p, const Master *master, Network requests) {
    bool reads = requests == READ_REQUESTS;
    const char *name = master_name(p, master), *half = reads ? "read" : "write";
    unsigned bits = bus_bits(bundle_of(p->system, master));
    if (reads)
        fprintf(p->wires, "    wire %s_ARVALID, %s_ARREADY, %s_RVALID, %s_RREADY, %s_RLAST;\n",
                name, name, name, name, name);
    else
        fprintf(p->wires,
                "    wire %s_AWVALID, %s_AWREADY, %s_WVALID, %s_WREADY, %s_WLAST, %s_BVALID, "
                "%s_BREADY;\n    wire [%u:0] %s_WSTRB;\n",
                name, name, name, name, name, name, name, bits / 8 - 1, name);
    fprintf(p->wires, "    wire [63:0] %s_A%cADDR;\n    wire [7:0] %s_A%cLEN;\n", name, "WR"[reads],
            name, "WR"[reads]);
    fprintf(p->wires, "    wire [%u:0] %s_%cDATA;\n    wire [1:0] %s_%cRESP;\n", bits - 1, name,
            "WR"[reads], name, "BR"[reads]);
    open_instance(p, TEXT(p, "%s_adapter", half),
                  TEXT(p, ".PORT_BITS(%u), .BITS(%u), .KEY_BITS(%u), .KEY(%u'd%td)%s", bits,
                       p->system->bits, p->key_bits, p->key_bits, master - p->system->masters.at,
                       master->shares ? ", .SHARES(1'b1)" : ""),
                  TEXT(p, "%s_%ss", name, half));
    connect_all(p, "", TEXT(p, "%s_", name), reads ? READ_SIGNALS : WRITE_SIGNALS);
    give(p, "request", name, requests);
    take(p, "answer", master->path.at[0]->name, requests + 1);
    close_instance(p);
}

static void connect_master(const Printer *p, const Master *master) {
    const Bundle *bundle = bundle_of(p->system, master);
    const char *ports = TEXT(p, "m_axi_%s_", bundle->name);
    const char *signals = TEXT(p, "%s_", master_name(p, master));
    fprintf(p->out, ",\n        .%sRID(1'b0), .%sBID(1'b0)", ports, ports);
    if (bundle->read.is_used)
        connect_all(p, ports, signals, READ_SIGNALS);
    else
        fprintf(p->out,
                ",\n        .%sARREADY(1'b0), .%sRVALID(1'b0), .%sRDATA(%u'd0), .%sRRESP(2'd0), "
                ".%sRLAST(1'b0)",
                ports, ports, ports, bus_bits(bundle), ports, ports);
    if (bundle->write.is_used)
        connect_all(p, ports, signals, WRITE_SIGNALS);
    else
        fprintf(p->out,
                ",\n        .%sAWREADY(1'b0), .%sWREADY(1'b0), .%sBVALID(1'b0), .%sBRESP(2'd0)",
                ports, ports, ports, ports);
}

/* The outputs that are left open never change: bursts are INCR, of whole beats, with one ID. */
static void print_core(Printer *p, size_t kernel, unsigned core, unsigned number) {
    static const char *const OWN[] = {"AWVALID", "AWREADY", "WVALID",  "WREADY",
                                      "BVALID",  "ARVALID", "ARREADY", "RVALID"};
    const Design *design = p->system->kernels.at[kernel].design;
    const char *address = TEXT(p, "address[%u:0]", control_address_bits(design) - 1);
    fprintf(p->out,
            "\n    // verilator lint_off PINMISSING\n    %s kernel%zu_core%u (\n"
            "        .ap_clk(ap_clk), .ap_rst_n(ap_rst_n), .interrupt(core_irq[%u]),\n",
            design->name, kernel, core, number);
    for (size_t i = 0; i < COUNT_OF(OWN); i++)
        fprintf(p->out, "        .s_axi_control_%s(core_%s[%u]),\n", OWN[i], OWN[i], number);
    fprintf(p->out,
            "        .s_axi_control_AWADDR(%s), .s_axi_control_ARADDR(%s),\n"
            "        .s_axi_control_WDATA(data), .s_axi_control_WSTRB(strobes),\n",
            address, address);
    fprintf(p->out,
            "        .s_axi_control_BREADY(1'b1), .s_axi_control_RREADY(1'b1),\n"
            "        .s_axi_control_RDATA(core_RDATA[%u+:32])",
            32 * number);
    FOR_ITEMS(const Master, master, p->system->masters)
        if (master->kernel == kernel && master->core == core)
            connect_master(p, master);
    close_instance(p);
    fputs("    // verilator lint_on PINMISSING\n", p->out);
}

/* Where the master's flits come from, on their way over step `step` of its path. */
static const char *source_of(const Printer *p, const Master *master, size_t step, Network network) {
    if (network == READ_REQUESTS || network == WRITE_REQUESTS)
        return step ? master->path.at[step - 1]->name : master_name(p, master);
    return step + 1 < master->path.count ? master->path.at[step + 1]->name
                                         : master->path.at[step]->to->name;
}

static void print_link(Printer *p, const Link *link, Network network) {
    size_t key_count = (size_t)1 << p->key_bits;
    char *keys = TEXT(p, "%0*d", (int)key_count, 0);
    StringVector sources = {0}, valids = {0}, flits = {0};
    FOR_ITEMS(const Master, master, p->system->masters)
        for (size_t step = 0; uses(p, master, network) && step < master->path.count; step++)
            if (master->path.at[step] == link) {
                keys[key_count - 1 - (size_t)(master - p->system->masters.at)] = '1';
                add_new_text(p->arena, &sources, source_of(p, master, step, network));
            }
    if (!sources.count)
        return;
    const char *name = stream_of(p, link->name, network)->name;
    for (size_t i = sources.count; i--;) {
        FlitStream *input = stream_of(p, sources.at[i], network);
        PUSH(p->arena, input->takers, TEXT(p, "%s_takes[%zu]", name, i));
        PUSH(p->arena, valids, TEXT(p, "%s_valid", input->name));
        PUSH(p->arena, flits, input->name);
    }
    fprintf(p->wires, "    wire [%zu:0] %s_takes;\n", sources.count - 1, name);
    open_instance(p, "link",
                  TEXT(p,
                       ".INPUTS(%zu), .WIDTH(%u), .KEY_BITS(%u), .KEYS(%zu'b%s), .KEEPS_BURSTS(%d)",
                       sources.count, flit_bits(p, network, p->key_bits), p->key_bits, key_count,
                       keys, network == WRITE_REQUESTS),
                  TEXT(p, "%s_link", name));
    fprintf(p->out, ",\n        .in_valid({%s}),\n        .in_flits({%s}),\n",
            join_texts(p->arena, valids, ", "), join_texts(p->arena, flits, ", "));
    fprintf(p->out,
            "        .takes(%s_takes),\n"
            "        .out_valid(%s_valid), .out_ready(%s_ready), .out_flit(%s)",
            name, name, name, name);
    close_instance(p);
}

/* The port behind it has one client, and so keys of one bit. */
static void print_cache(Printer *p, const char *memory, const Link *last, unsigned beats) {
    fprintf(p->wires, "    wire %s_miss_valid, %s_miss_ready, %s_fill_valid, %s_fill_ready;\n",
            memory, memory, memory, memory);
    fprintf(p->wires, "    wire [%u:0] %s_miss;\n    wire [%u:0] %s_fill;\n",
            flit_bits(p, READ_REQUESTS, 1) - 1, memory, flit_bits(p, READ_ANSWERS, 1) - 1, memory);
    open_instance(
        p, "sharing",
        TEXT(p, ".BITS(%u), .KEY_BITS(%u), .LINES(%u)", p->system->bits, p->key_bits, beats),
        TEXT(p, "%s_cache", memory));
    take(p, "request", last->name, READ_REQUESTS);
    give(p, "answer", memory, READ_ANSWERS);
    connect_all(p, "", TEXT(p, "%s_", memory), "miss_valid miss_ready miss fill_valid fill");
    fprintf(p->out, ",\n        .takes_fill(%s_fill_ready), .forget(start)", memory);
    close_instance(p);
}

static void print_port(Printer *p, const Link *last, unsigned port, Network requests) {
    bool reads = requests == READ_REQUESTS;
    const char *memory = last->to->name, *half = reads ? "read" : "write";
    unsigned beats = reads ? cache_beats(p->system, port) : 0;
    if (beats)
        print_cache(p, memory, last, beats);
    open_instance(p, TEXT(p, "%s_port", half),
                  TEXT(p, ".BITS(%u), .KEY_BITS(%u)", p->system->bits, beats ? 1 : p->key_bits),
                  TEXT(p, "%s_%ss", memory, half));
    connect_all(p, "", "", "base pages");
    connect_all(p, "", TEXT(p, "m_axi_%s_", memory), reads ? READ_SIGNALS : WRITE_SIGNALS);
    if (beats) {
        fprintf(p->out,
                ",\n        .request_valid(%s_miss_valid), .takes_request(%s_miss_ready), "
                ".request(%s_miss),\n        .answer_valid(%s_fill_valid), "
                ".answer_ready(%s_fill_ready), .answer(%s_fill)",
                memory, memory, memory, memory, memory, memory);
    } else {
        take(p, "request", last->name, requests);
        give(p, "answer", memory, requests + 1);
    }
    close_instance(p);
}

static void print_ports(Printer *p) {
    for (unsigned port = 0; port < p->system->ports; port++) {
        const Bundle *bundle = &p->system->outside.bundles.at[port];
        fputc('\n', p->out);
        print_master_ties(p->arena, &p->system->outside, bundle, p->out);
        FOR_EACH(const Link, link, p->system->links) {
            if (link->reads && same_text(link->to->name, bundle->name))
                print_port(p, link, port, READ_REQUESTS);
            if (link->writes && same_text(link->to->name, bundle->name))
                print_port(p, link, port, WRITE_REQUESTS);
        }
    }
}

/* A core that runs whole launches has its part's number written to a reserved register. */
static uint64_t part_register(const SystemKernel *kernel) {
    return kernel->part < 0 ? REGISTER_RESULT + sizeof(uint32_t)
                            : argument_register(kernel->design, (size_t)kernel->part);
}

static void print_dispatcher(const Printer *p, uint64_t identity) {
    const System *system = p->system;
    StringVector owners = {0}, offsets = {0};
    for (size_t i = system->kernels.count, end = p->cores; i--;) {
        const SystemKernel *kernel = &system->kernels.at[i];
        char *mask = TEXT(p, "%0*d", (int)p->cores, 0);
        memset(mask + p->cores - end, '1', kernel->cores);
        end -= kernel->cores;
        PUSH(p->arena, owners, TEXT(p, "%u'b%s", p->cores, mask));
        PUSH(p->arena, offsets, TEXT(p, "32'h%" PRIx64, part_register(kernel)));
    }
    fprintf(
        p->wires,
        "    wire [%u:0] busy, core_irq, core_AWVALID, core_AWREADY, core_WVALID, core_WREADY,\n"
        "        core_BVALID, core_ARVALID, core_ARREADY, core_RVALID;\n"
        "    wire [%u:0] core_RDATA;\n",
        p->cores - 1, 32 * p->cores - 1);
    fprintf(p->wires, "    wire [%u:0] address;\n    wire [31:0] data;\n", system->window_bits - 1);
    fputs("    wire [3:0] strobes;\n    wire [51:0] base;\n", p->wires);
    fputs("    wire [19:0] pages;\n    wire start;\n    wire rst = !ap_rst_n;\n", p->wires);
    fputs("    wire unused = &{busy, start, base, pages};\n", p->wires);
    open_instance(p, "dispatcher",
                  TEXT(p,
                       "\n        .ADDRESS_BITS(%u), .WINDOW_BITS(%u), .KERNELS(%zu), .CORES(%u),\n"
                       "        .OWNERS({%s}),\n        .PART_OFFSETS({%s}),\n"
                       "        .IDENTITY(64'h%016" PRIx64 ")\n    ",
                       system->outside.address_bits, system->window_bits, system->kernels.count,
                       p->cores, join_texts(p->arena, owners, ", "),
                       join_texts(p->arena, offsets, ", "), identity),
                  "dispatcher");
    connect_all(p, "", "s_axi_control_",
                "AWVALID AWREADY AWADDR WVALID WREADY WDATA WSTRB BVALID BREADY BRESP ARVALID "
                "ARREADY ARADDR RVALID RREADY RDATA RRESP");
    connect_all(p, "core_", "core_",
                "AWVALID AWREADY WVALID WREADY BVALID ARVALID ARREADY RVALID RDATA irq");
    connect_all(p, "", "", "start base pages busy address data strobes");
    fputs(",\n        .irq(interrupt)", p->out);
    close_instance(p);
}

static void print_probe(const Printer *p, const Link *link, Network network, size_t probe) {
    fprintf(p->out, "    assign probes[%zu] = %s_%s_valid && %s_%s_ready;\n", probe, link->name,
            SUFFIXES[network], link->name, SUFFIXES[network]);
}

static void print_contents(Printer *p, uint64_t identity) {
    const System *system = p->system;
    print_dispatcher(p, identity);
    unsigned number = 0;
    for (size_t i = 0; i < system->kernels.count; i++)
        for (unsigned core = 0; core < system->kernels.at[i].cores; core++)
            print_core(p, i, core, number++);
    FOR_ITEMS(const Master, master, system->masters)
        for (Network network = READ_REQUESTS; network < NETWORKS; network += 2)
            if (uses(p, master, network))
                print_adapter(p, master, network);
    FOR_EACH(const Link, link, system->links)
        for (Network network = 0; network < NETWORKS; network++)
            print_link(p, link, network);
    print_ports(p);
    fputc('\n', p->out);
    FOR_EACH(const FlitStream, stream, p->streams)
        fprintf(p->out, "    assign %s_ready = %s;\n", stream->name,
                join_texts(p->arena, stream->takers, " || "));
    fprintf(p->out, "\n`ifdef " PROBES_MACRO "\n    assign probes[%u:0] = busy;\n", p->cores - 1);
    FOR_EACH(const Link, link, system->links) {
        if (link->reads)
            print_probe(p, link, READ_ANSWERS, link->read_probe);
        if (link->writes)
            print_probe(p, link, WRITE_REQUESTS, link->write_probe);
    }
    fputs("`endif\nendmodule\n", p->out);
}

const char *system_verilog(Arena *arena, const System *system, uint64_t identity) {
    char *head, *body;
    size_t sizes[2];
    Printer p = {arena, system, open_memstream(&head, &sizes[0]), open_memstream(&body, &sizes[1]),
                 .key_bits = 1};
    while ((size_t)1 << p.key_bits < system->masters.count)
        p.key_bits++;
    FOR_ITEMS(const SystemKernel, kernel, system->kernels)
        p.cores += kernel->cores;
    print_shell_ports(arena, &system->outside, p.wires);
    print_contents(&p, identity);
    fclose(p.wires);
    fclose(p.out);
    const char *verilog = arena_printf(arena, "%s%s", head, body);
    free(head);
    free(body);
    return verilog;
}
