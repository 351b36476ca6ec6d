// A system's control port, and the master of its cores' control ports.
//
//   0x00 to 0x0c   as in cudac2c_control
//   0x10           the result of the last launch: 0, or a core's code
//   0x14           its cycles
//   0x18, 0x1c     the kernel to start, and the number of parts in its launch
//   0x20, 0x28     the address of the device's memory, of 64 bits, and its size in pages of 4 KiB
//   0x30           the system's identity, of 64 bits
//
// A write to the window of kernel K, which is number K + 1, goes to all its cores. A start hands
// each part to a free core, and is done when all have ended, or when one has failed and the rest
// are idle.
module cudac2c_dispatcher #(
    parameter ADDRESS_BITS = 7,
    parameter WINDOW_BITS = 6,
    parameter KERNELS = 1,
    parameter CORES = 1,
    parameter [KERNELS*CORES-1:0] OWNERS = 1,  // for each kernel, a bit for each of its cores
    parameter [KERNELS*32-1:0] PART_OFFSETS = 0,  // of the register that takes a part's number
    parameter [63:0] IDENTITY = 0
) (
    input wire clk,
    input wire rst,

    input  wire                    AWVALID,
    output wire                    AWREADY,
    input  wire [ADDRESS_BITS-1:0] AWADDR,
    input  wire                    WVALID,
    output reg                     WREADY,
    input  wire [            31:0] WDATA,
    input  wire [             3:0] WSTRB,
    output reg                     BVALID,
    input  wire                    BREADY,
    output wire [             1:0] BRESP,
    input  wire                    ARVALID,
    output wire                    ARREADY,
    input  wire [ADDRESS_BITS-1:0] ARADDR,
    output wire                    RVALID,
    input  wire                    RREADY,
    output wire [            31:0] RDATA,
    output wire [             1:0] RRESP,
    output wire                    irq,

    output wire             start,
    output wire [     51:0] base,
    output wire [     19:0] pages,
    output reg  [CORES-1:0] busy,

    // The cores share an address and data, and their answers are always taken at once.
    output reg  [WINDOW_BITS-1:0] address,
    output reg  [           31:0] data,
    output reg  [            3:0] strobes,
    output wire [      CORES-1:0] core_AWVALID,
    input  wire [      CORES-1:0] core_AWREADY,
    output wire [      CORES-1:0] core_WVALID,
    input  wire [      CORES-1:0] core_WREADY,
    input  wire [      CORES-1:0] core_BVALID,
    output reg  [      CORES-1:0] core_ARVALID,
    input  wire [      CORES-1:0] core_ARREADY,
    input  wire [      CORES-1:0] core_RVALID,
    input  wire [   CORES*32-1:0] core_RDATA,
    input  wire [      CORES-1:0] core_irq
);
    localparam [WINDOW_BITS-1:0] CONTROL = 'h00, GLOBAL_ENABLE = 'h04, ENABLES = 'h08;
    localparam [WINDOW_BITS-1:0] STATUS = 'h0c, RESULT = 'h10;
    localparam [CORES-1:0] NONE = 0, ONE = 1;
    // Each state but the first waits for the transfer that it is named after.
    localparam [3:0] WATCHING = 0, HOSTS_WRITE = 1, FIRST_ENABLE = 2, SECOND_ENABLE = 3, PART = 4;
    localparam [3:0] STARTING = 5, ITS_RESULT = 6, ITS_ERRORS = 7, CLEARING = 8;

    // The system's own registers are one more target of writes, after the cores.
    reg [CORES:0] addressed, sent, unanswered;
    reg [31:0] code, cycles;
    reg [2:0] errors;
    reg [1:0] identity_word;
    reg done;
    wire [511:0] arguments;
    wire [31:0] own_data;
    wire [31:0] kernel = arguments[8*'h18+:32], parts = arguments[8*'h1c+:32];
    wire own_AWREADY, own_WREADY, own_BVALID;
    wire reads_own = ARADDR[ADDRESS_BITS-1:6] == 0;
    wire unused = &{arguments[8*'h18-1:0], arguments[8*'h20+:12], arguments[511:8*'h28+20]};
    assign base = arguments[8*'h20+12+:52];
    assign pages = arguments[8*'h28+:20];
    assign AWREADY = WREADY;
    assign core_AWVALID = addressed[CORES-1:0];
    assign core_WVALID = sent[CORES-1:0];
    assign RDATA = identity_word[1] ? IDENTITY[32*identity_word[0]+:32] : own_data;

    always @(posedge clk)
        if (ARVALID && ARREADY) identity_word <= {reads_own && ARADDR[5:3] == 3'b110, ARADDR[2]};

    cudac2c_control #(
        .ADDRESS_BITS(6), .RESULT_BITS(64), .ARGUMENT_BYTES(64'h00000fffff000000)
    ) control (
        .clk(clk), .rst(rst),
        .AWVALID(addressed[CORES]), .AWREADY(own_AWREADY), .AWADDR(address[5:0]),
        .WVALID(sent[CORES]), .WREADY(own_WREADY), .WDATA(data), .WSTRB(strobes),
        .BVALID(own_BVALID), .BREADY(1'b1), .BRESP(BRESP),
        .ARVALID(ARVALID), .ARREADY(ARREADY), .ARADDR(reads_own ? ARADDR[5:0] : 6'h3c),
        .RVALID(RVALID), .RREADY(RREADY), .RDATA(own_data), .RRESP(RRESP),
        .irq(irq), .start(start), .arguments(arguments), .done(done), .result({cycles, code}),
        .errors(done ? errors : 3'd0)
    );

    reg [CORES-1:0] owners, written, core;
    reg [WINDOW_BITS-1:0] part_offset;
    reg [31:0] answer, heard, next_part;
    wire [31:0] window = {{(32 - ADDRESS_BITS + WINDOW_BITS) {1'b0}}, AWADDR[ADDRESS_BITS-1:WINDOW_BITS]};
    integer k, c;

    always @* begin
        {owners, written, part_offset, heard} = 0;
        for (k = 0; k < KERNELS; k = k + 1) begin
            if (kernel == k) {owners, part_offset} = {OWNERS[k*CORES+:CORES], PART_OFFSETS[k*32+:WINDOW_BITS]};
            if (window == k + 1) written = OWNERS[k*CORES+:CORES];
        end
        for (c = 0; c < CORES; c = c + 1) if (core_RVALID[c]) heard = heard | core_RDATA[c*32+:32];
    end

    reg [3:0] state;
    reg is_starting, is_running, has_more;
    wire [CORES-1:0] free = owners & ~busy, ended = busy & core_irq;

    task write(input [CORES:0] targets, input [WINDOW_BITS-1:0] at, input [31:0] word, input [3:0] next);
        begin
            {addressed, sent, unanswered} <= {3{targets}};
            {address, data, strobes, state} <= {at, word, 4'hf, next};
        end
    endtask

    task read(input [CORES-1:0] target, input [WINDOW_BITS-1:0] at, input [3:0] next);
        {core_ARVALID, unanswered, address, state} <= {target, 1'b0, target, at, next};
    endtask

    always @(posedge clk) begin
        addressed <= addressed & ~{own_AWREADY, core_AWREADY};
        sent <= sent & ~{own_WREADY, core_WREADY};
        core_ARVALID <= core_ARVALID & ~core_ARREADY;
        unanswered <= unanswered & ~{own_BVALID, core_BVALID | core_RVALID};
        answer <= heard;
        cycles <= start ? 32'd0 : cycles + 32'd1;
        has_more <= next_part < parts && code == 0 && errors == 0;
        {WREADY, done} <= 2'b00;
        if (BREADY) BVALID <= 1'b0;
        if (start) is_starting <= 1'b1;

        if (unanswered == 0)
            case (state)
                WATCHING:
                if (AWVALID && WVALID && !BVALID) begin
                    write({AWADDR[ADDRESS_BITS-1:6] == 0, written}, AWADDR[WINDOW_BITS-1:0], WDATA, HOSTS_WRITE);
                    {strobes, WREADY} <= {WSTRB, 1'b1};
                end else if (is_starting) begin
                    write({1'b0, owners}, GLOBAL_ENABLE, 32'd1, FIRST_ENABLE);
                    {is_starting, is_running, next_part, code} <= {2'b01, 64'd0};
                    errors <= {1'b0, owners == NONE, 1'b0};
                end else if (is_running && has_more && free != NONE) begin
                    core <= free & (~free + ONE);
                    write({1'b0, free & (~free + ONE)}, part_offset, next_part, PART);
                    next_part <= next_part + 32'd1;
                end else if (ended != NONE) begin
                    core <= ended & (~ended + ONE);
                    read(ended & (~ended + ONE), RESULT, ITS_RESULT);
                end else if (is_running && busy == NONE) begin
                    {is_running, done} <= 2'b01;
                end
                HOSTS_WRITE: if (!WREADY) {BVALID, state} <= {1'b1, WATCHING};
                FIRST_ENABLE: write({1'b0, owners}, ENABLES, 32'd1, SECOND_ENABLE);
                PART: write({1'b0, core}, CONTROL, 32'd1, STARTING);
                STARTING: {busy, state} <= {busy | core, WATCHING};
                ITS_RESULT: begin
                    if (code == 0) code <= answer;
                    read(core, CONTROL, ITS_ERRORS);
                end
                ITS_ERRORS: begin
                    errors <= errors | answer[18:16];
                    write({1'b0, core}, STATUS, 32'd1, CLEARING);
                end
                CLEARING: {busy, state} <= {busy & ~core, WATCHING};
                default: state <= WATCHING;
            endcase

        if (rst) begin
            {addressed, sent, unanswered, core_ARVALID, busy} <= 0;
            {state, is_starting, is_running, WREADY, BVALID, done} <= {WATCHING, 5'd0};
        end
    end
endmodule
