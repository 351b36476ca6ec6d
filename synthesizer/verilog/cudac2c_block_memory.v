// A system's memory in block RAM, behind AXI4 slaves for INCR bursts of whole beats. Only one port
// maps to a device's RAM; more are for simulation.
//
// cudac2c_bridge reaches it a byte at a time, in the place of port 0, while the system is idle.
module cudac2c_block_memory #(
    parameter BITS  = 32,
    parameter BYTES = 4096,
    parameter PORTS = 1
) (
    input wire clk,
    input wire rst,

    input  wire [31:0] at,
    input  wire        stores,
    input  wire [ 7:0] stored,
    input  wire        loads,
    output reg  [ 7:0] loaded,

    input  wire [       PORTS-1:0] ARVALID,
    output wire [       PORTS-1:0] ARREADY,
    input  wire [    PORTS*64-1:0] ARADDR,
    input  wire [     PORTS*8-1:0] ARLEN,
    output wire [       PORTS-1:0] RVALID,
    input  wire [       PORTS-1:0] RREADY,
    output wire [  PORTS*BITS-1:0] RDATA,
    output wire [       PORTS-1:0] RLAST,
    input  wire [       PORTS-1:0] AWVALID,
    output wire [       PORTS-1:0] AWREADY,
    input  wire [    PORTS*64-1:0] AWADDR,
    input  wire [       PORTS-1:0] WVALID,
    output wire [       PORTS-1:0] WREADY,
    input  wire [  PORTS*BITS-1:0] WDATA,
    input  wire [PORTS*BITS/8-1:0] WSTRB,
    input  wire [       PORTS-1:0] WLAST,
    output wire [       PORTS-1:0] BVALID,
    input  wire [       PORTS-1:0] BREADY
);
    localparam LANES = BITS / 8, LANE_BITS = $clog2(LANES), INDEX_BITS = $clog2(BYTES / LANES);
    localparam [LANES-1:0] FIRST_LANE = 1;

    wire [PORTS-1:0] reads;
    wire [PORTS*INDEX_BITS-1:0] read_index, write_index;
    wire [PORTS*LANES-1:0] strobes;
    wire [PORTS*BITS-1:0] written;
    wire unused = &{at, ARADDR, AWADDR};
    always @(posedge clk) loaded <= RDATA[8*at[LANE_BITS-1:0]+:8];

    genvar p, lane;
    generate
        for (p = 0; p < PORTS; p = p + 1) begin : port
            reg [INDEX_BITS-1:0] next_read, next_write, index;
            reg [7:0] left;
            reg [LANES-1:0] lanes;
            reg [BITS-1:0] data;
            reg is_reading, is_valid, is_last, is_writing, is_answering;
            wire advances = !is_valid || RREADY[p], takes_beat = WVALID[p] && is_writing;
            assign {ARREADY[p], RVALID[p], RLAST[p]} = {!is_reading, is_valid, is_last};
            assign {AWREADY[p], WREADY[p], BVALID[p]} = {!is_writing && !is_answering, is_writing, is_answering};
            assign reads[p] = advances;
            assign read_index[p*INDEX_BITS+:INDEX_BITS] = p == 0 && loads ? at[LANE_BITS+:INDEX_BITS] : next_read;
            assign write_index[p*INDEX_BITS+:INDEX_BITS] = index;
            assign {strobes[p*LANES+:LANES], written[p*BITS+:BITS]} = {lanes, data};

            always @(posedge clk) begin
                if (advances) {is_valid, is_last} <= {is_reading, left == 0};
                if (!is_reading) {is_reading, next_read, left} <= {ARVALID[p], ARADDR[p*64+LANE_BITS+:INDEX_BITS], ARLEN[p*8+:8]};
                else if (advances) {is_reading, next_read, left} <= {left != 0, next_read + 1'b1, left - 8'd1};
                if (rst) {is_reading, is_valid} <= 2'b00;
            end

            always @(posedge clk) begin
                if (BREADY[p]) is_answering <= 1'b0;
                if (AWREADY[p]) {is_writing, next_write} <= {AWVALID[p], AWADDR[p*64+LANE_BITS+:INDEX_BITS]};
                if (takes_beat) {is_writing, is_answering, next_write} <= {!WLAST[p], WLAST[p], next_write + 1'b1};
                if (p == 0 && stores) {index, lanes, data} <= {at[LANE_BITS+:INDEX_BITS], FIRST_LANE << at[LANE_BITS-1:0], {LANES{stored}}};
                else {index, lanes, data} <= {next_write, WSTRB[p*LANES+:LANES] & {LANES{takes_beat}}, WDATA[p*BITS+:BITS]};
                if (rst) {is_writing, is_answering} <= 2'b00;
            end
        end

        for (lane = 0; lane < LANES; lane = lane + 1) begin : bank
            reg [7:0] bytes[0:BYTES/LANES-1];
            for (p = 0; p < PORTS; p = p + 1) begin : access
                reg [7:0] fetched;
                assign RDATA[p*BITS+8*lane+:8] = fetched;
                always @(posedge clk) begin
                    if (strobes[p*LANES+lane]) bytes[write_index[p*INDEX_BITS+:INDEX_BITS]] <= written[p*BITS+8*lane+:8];
                    if (reads[p]) fetched <= bytes[read_index[p*INDEX_BITS+:INDEX_BITS]];
                end
            end
        end
    endgenerate
endmodule
