// Places a core's address in the device's memory: `pages` of 4 KiB, from the page `base`. The first
// of them is not the cores'. Any address that strays goes there, so nothing else is ever reached.
module cudac2c_window #(
    parameter LANE_BITS = 2
) (
    input  wire [         51:0] base,
    input  wire [         19:0] pages,
    input  wire [31:LANE_BITS] beat,
    output wire                 strays,
    output wire [         63:0] address
);
    assign strays = beat[31:12] == 20'd0 || beat[31:12] >= pages;
    assign address = {base + {32'd0, strays ? 20'd0 : beat[31:12]}, beat[11:LANE_BITS], {LANE_BITS{1'b0}}};
endmodule
