// The write half of a memory port: the requests of cudac2c_write_adapter, as an AXI4 master.
module cudac2c_write_port #(
    parameter BITS = 32,
    parameter KEY_BITS = 1
) (
    input wire        clk,
    input wire        rst,
    input wire [51:0] base,
    input wire [19:0] pages,

    input  wire                                            request_valid,
    output wire                                            takes_request,
    input  wire [BITS+BITS/8+40-$clog2(BITS/8)+KEY_BITS:0] request,
    output wire                                            answer_valid,
    input  wire                                            answer_ready,
    output wire [                              KEY_BITS:0] answer,

    output wire              AWVALID,
    input  wire              AWREADY,
    output wire [      63:0] AWADDR,
    output wire [       7:0] AWLEN,
    output wire              WVALID,
    input  wire              WREADY,
    output wire [  BITS-1:0] WDATA,
    output wire [BITS/8-1:0] WSTRB,
    output wire              WLAST,
    input  wire              BVALID,
    output wire              BREADY,
    input  wire [       1:0] BRESP
);
    localparam LANE_BITS = $clog2(BITS / 8), IN_FLIGHT = 64;
    // A memory may take a burst's data some cycles after its address.
    localparam AHEAD = 8;

    wire [BITS-1:0] data;
    wire [BITS/8-1:0] strobes;
    wire [31:LANE_BITS] beat;
    wire [63:0] address;
    wire [7:0] length;
    wire [KEY_BITS-1:0] key, answered;
    wire is_last, strays, has_strayed, may_ask, may_send, may_owe, is_owed, may_answer;
    assign {data, strobes, beat, length, is_last, key} = request;

    reg is_first;
    wire begins = takes_request && is_first, is_answered = BVALID && BREADY;
    assign takes_request = request_valid && may_send && (!is_first || (may_ask && may_owe));
    assign BREADY = is_owed && may_answer;
    always @(posedge clk) is_first <= rst || (takes_request ? is_last : is_first);

    cudac2c_window #(.LANE_BITS(LANE_BITS)) window (
        .base(base), .pages(pages), .beat(beat), .strays(strays), .address(address)
    );
    cudac2c_fifo #(.WIDTH(72), .DEPTH(AHEAD)) addresses (
        .clk(clk), .rst(rst),
        .in_valid(begins), .in_ready(may_ask), .in_data({address, length}),
        .out_valid(AWVALID), .out_ready(AWREADY), .out_data({AWADDR, AWLEN})
    );
    cudac2c_fifo #(.WIDTH(BITS + BITS / 8 + 1), .DEPTH(AHEAD)) beats (
        .clk(clk), .rst(rst),
        .in_valid(takes_request), .in_ready(may_send),
        .in_data({data, strays ? {(BITS / 8) {1'b0}} : strobes, is_last}),
        .out_valid(WVALID), .out_ready(WREADY), .out_data({WDATA, WSTRB, WLAST})
    );
    cudac2c_fifo #(.WIDTH(KEY_BITS + 1), .DEPTH(IN_FLIGHT)) owed (
        .clk(clk), .rst(rst),
        .in_valid(begins), .in_ready(may_owe), .in_data({strays, key}),
        .out_valid(is_owed), .out_ready(is_answered), .out_data({has_strayed, answered})
    );
    cudac2c_fifo #(.WIDTH(KEY_BITS + 1), .DEPTH(2)) answers (
        .clk(clk), .rst(rst),
        .in_valid(is_answered), .in_ready(may_answer),
        .in_data({has_strayed || BRESP >= 2'b10, answered}),
        .out_valid(answer_valid), .out_ready(answer_ready), .out_data(answer)
    );
endmodule
