// One direction of one channel of a link. It takes the flits that are routed over it, from its
// inputs in turn, and holds them for the links or the ports that follow.
//
// A flit's low bits are its key, which is the number of the master that it is from or for. The
// next bit is set in the last flit of a burst.
module cudac2c_link #(
    parameter INPUTS = 1,
    parameter WIDTH = 8,
    parameter KEY_BITS = 1,
    parameter [2**KEY_BITS-1:0] KEYS = 1,  // a bit for each that is routed here
    parameter KEEPS_BURSTS = 0  // no other input has a turn until a burst's last flit
) (
    input  wire                    clk,
    input  wire                    rst,
    input  wire [      INPUTS-1:0] in_valid,
    input  wire [INPUTS*WIDTH-1:0] in_flits,
    output wire [      INPUTS-1:0] takes,
    output wire                    out_valid,
    input  wire                    out_ready,
    output wire [       WIDTH-1:0] out_flit
);
    localparam [INPUTS-1:0] NONE = 0, ONE = 1;

    reg [INPUTS-1:0] wants, last_chosen;
    reg is_within_burst;
    reg [WIDTH-1:0] flit;
    wire has_room;
    integer i, k;

    always @* for (i = 0; i < INPUTS; i = i + 1) wants[i] = in_valid[i] && KEYS[in_flits[i*WIDTH+:KEY_BITS]];

    wire [INPUTS-1:0] later = wants & ~(last_chosen | (last_chosen - ONE));
    wire [INPUTS-1:0] waiting = is_within_burst ? wants & last_chosen : later != NONE ? later : wants;
    wire [INPUTS-1:0] chosen = waiting & (~waiting + ONE);
    assign takes = has_room ? chosen : NONE;

    always @* begin
        flit = in_flits[0+:WIDTH];
        for (k = 1; k < INPUTS; k = k + 1) if (chosen[k]) flit = in_flits[k*WIDTH+:WIDTH];
    end

    always @(posedge clk)
        if (rst) begin
            last_chosen <= ONE;
            is_within_burst <= 1'b0;
        end else if (takes != NONE) begin
            last_chosen <= chosen;
            is_within_burst <= KEEPS_BURSTS != 0 && !flit[KEY_BITS];
        end

    cudac2c_fifo #(.WIDTH(WIDTH), .DEPTH(2)) flits (
        .clk(clk), .rst(rst),
        .in_valid(waiting != NONE), .in_ready(has_room), .in_data(flit),
        .out_valid(out_valid), .out_ready(out_ready), .out_data(out_flit)
    );
endmodule
