// Joins the write half of a core's AXI4 master to the links, and packs its beats into theirs.
//
//   request   {data, strobes, address of the first beat, beats less one, last, key}, for each beat
//   answer    {error, key}
module cudac2c_write_adapter #(
    parameter PORT_BITS = 32,
    parameter BITS = 32,
    parameter KEY_BITS = 1,
    parameter [KEY_BITS-1:0] KEY = 0
) (
    input wire clk,
    input wire rst,

    input  wire                   AWVALID,
    output wire                   AWREADY,
    input  wire [           63:0] AWADDR,
    input  wire [            7:0] AWLEN,
    input  wire                   WVALID,
    output wire                   WREADY,
    input  wire [  PORT_BITS-1:0] WDATA,
    input  wire [PORT_BITS/8-1:0] WSTRB,
    input  wire                   WLAST,
    output wire                   BVALID,
    input  wire                   BREADY,
    output wire [            1:0] BRESP,

    output wire                                            request_valid,
    input  wire                                            request_ready,
    output wire [BITS+BITS/8+40-$clog2(BITS/8)+KEY_BITS:0] request,
    input  wire                                            answer_valid,
    output wire                                            takes_answer,
    input  wire [                              KEY_BITS:0] answer
);
    localparam LANE_BITS = $clog2(BITS / 8), PORT_LANE_BITS = $clog2(PORT_BITS / 8);
    localparam PART_BITS = LANE_BITS - PORT_LANE_BITS, PARTS = BITS / PORT_BITS;

    wire has_burst, ends_beat;
    wire [31:PORT_LANE_BITS] address;
    wire [7:0] burst_length, length;
    wire [BITS-1:0] data;
    wire [BITS/8-1:0] strobes;
    wire moves = WVALID && WREADY;
    wire unused = &{AWADDR[63:32], AWADDR[PORT_LANE_BITS-1:0]};

    cudac2c_fifo #(.WIDTH(40 - PORT_LANE_BITS), .DEPTH(2)) bursts (
        .clk(clk), .rst(rst),
        .in_valid(AWVALID), .in_ready(AWREADY), .in_data({AWADDR[31:PORT_LANE_BITS], AWLEN}),
        .out_valid(has_burst), .out_ready(moves && WLAST), .out_data({address, burst_length})
    );

    assign request = {data, strobes, address[31:LANE_BITS], length, WLAST, KEY};
    assign request_valid = has_burst && WVALID && ends_beat;
    assign WREADY = has_burst && (request_ready || !ends_beat);
    assign BVALID = answer_valid && answer[KEY_BITS-1:0] == KEY;
    assign BRESP = {answer[KEY_BITS], 1'b0};
    assign takes_answer = BVALID && BREADY;

    genvar k;
    generate
        if (PART_BITS == 0) begin : whole
            assign {data, strobes, length, ends_beat} = {WDATA, WSTRB, burst_length, 1'b1};
        end else begin : parts
            wire [PART_BITS-1:0] first = address[LANE_BITS-1:PORT_LANE_BITS];
            wire [8:0] reach = ({1'b0, burst_length} + {{(9 - PART_BITS) {1'b0}}, first}) >> PART_BITS;
            wire unused_reach = reach[8];
            reg [PART_BITS-1:0] taken;
            wire [PART_BITS-1:0] part = first + taken;
            assign length = reach[7:0];
            assign ends_beat = WVALID && (WLAST || &part);

            always @(posedge clk)
                if (rst || (moves && WLAST)) taken <= {PART_BITS{1'b0}};
                else if (moves) taken <= taken + 1'b1;

            for (k = 0; k < PARTS; k = k + 1) begin : lane
                reg [PORT_BITS-1:0] kept;
                reg [PORT_BITS/8-1:0] kept_strobes;
                wire is_now = part == k;
                assign data[k*PORT_BITS+:PORT_BITS] = kept_strobes != 0 ? kept : WDATA;
                assign strobes[k*PORT_BITS/8+:PORT_BITS/8] = is_now ? WSTRB : kept_strobes;

                always @(posedge clk) begin
                    if (is_now) kept <= WDATA;
                    if (rst || (moves && ends_beat)) kept_strobes <= 0;
                    else if (moves && is_now) kept_strobes <= WSTRB;
                end
            end
        end
    endgenerate
endmodule
