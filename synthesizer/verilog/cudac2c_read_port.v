// The read half of a memory port: the requests of cudac2c_read_adapter, as an AXI4 master.
module cudac2c_read_port #(
    parameter BITS = 32,
    parameter KEY_BITS = 1
) (
    input wire        clk,
    input wire        rst,
    input wire [51:0] base,
    input wire [19:0] pages,

    input  wire                                request_valid,
    output wire                                takes_request,
    input  wire [40-$clog2(BITS/8)+KEY_BITS:0] request,
    output wire                                answer_valid,
    input  wire                                answer_ready,
    output wire [           BITS+KEY_BITS+1:0] answer,

    output wire            ARVALID,
    input  wire            ARREADY,
    output wire [    63:0] ARADDR,
    output wire [     7:0] ARLEN,
    input  wire            RVALID,
    output wire            RREADY,
    input  wire [BITS-1:0] RDATA,
    input  wire [     1:0] RRESP,
    input  wire            RLAST
);
    localparam LANE_BITS = $clog2(BITS / 8), IN_FLIGHT = 64;

    wire [31:LANE_BITS] beat;
    wire [63:0] address;
    wire [7:0] length;
    wire [KEY_BITS-1:0] key, answered;
    wire unused_shares, strays, has_strayed, may_ask, may_owe, is_owed, may_answer;
    wire moves = RVALID && RREADY;
    assign {beat, length, unused_shares, key} = request;
    assign takes_request = request_valid && may_ask && may_owe;
    assign RREADY = is_owed && may_answer;

    cudac2c_window #(.LANE_BITS(LANE_BITS)) window (
        .base(base), .pages(pages), .beat(beat), .strays(strays), .address(address)
    );
    cudac2c_fifo #(.WIDTH(72), .DEPTH(2)) addresses (
        .clk(clk), .rst(rst),
        .in_valid(takes_request), .in_ready(may_ask), .in_data({address, length}),
        .out_valid(ARVALID), .out_ready(ARREADY), .out_data({ARADDR, ARLEN})
    );
    cudac2c_fifo #(.WIDTH(KEY_BITS + 1), .DEPTH(IN_FLIGHT)) owed (
        .clk(clk), .rst(rst),
        .in_valid(takes_request), .in_ready(may_owe), .in_data({strays, key}),
        .out_valid(is_owed), .out_ready(moves && RLAST), .out_data({has_strayed, answered})
    );
    cudac2c_fifo #(.WIDTH(BITS + KEY_BITS + 2), .DEPTH(2)) answers (
        .clk(clk), .rst(rst),
        .in_valid(moves), .in_ready(may_answer),
        .in_data({RDATA, has_strayed || RRESP >= 2'b10, RLAST, answered}),
        .out_valid(answer_valid), .out_ready(answer_ready), .out_data(answer)
    );
endmodule
