// A serial line with 8 data bits, no parity and one stop bit. A bit lasts 65536 / STEP cycles, which
// must be at least 4.
module cudac2c_uart #(
    parameter [15:0] STEP = 16384
) (
    input  wire clk,
    input  wire rst,
    input  wire rx,
    output wire tx,

    output reg        receives,  // for one cycle
    output reg  [7:0] received,
    output wire       is_free,
    input  wire       sends,     // only while it is free
    input  wire [7:0] sent
);
    localparam [3:0] FRAME_BITS = 10;

    reg [1:0] synchronizer;
    reg [3:0] rx_left, tx_left;
    reg [15:0] rx_phase, tx_phase;
    reg [8:0] low_bits;  // inverted, so that the line is idle from power-on
    wire [16:0] rx_next = rx_phase + {1'b0, STEP}, tx_next = tx_phase + {1'b0, STEP};
    wire level = synchronizer[1];
    assign tx = !low_bits[0];
    assign is_free = tx_left == 0;

    // Each bit is sampled at its middle. A glitch is no start, and a byte with no stop bit is lost.
    always @(posedge clk) begin
        synchronizer <= {synchronizer[0], rx};
        rx_phase <= rx_left == 0 ? 16'h8000 : rx_next[15:0];
        receives <= 1'b0;
        if (rx_left == 0) begin
            if (!level) rx_left <= FRAME_BITS;
        end else if (rx_next[16]) begin
            rx_left <= rx_left == FRAME_BITS && level ? 4'd0 : rx_left - 4'd1;
            if (rx_left == 1) receives <= level;
            else received <= {level, received[7:1]};
        end
        if (rst) {rx_left, receives} <= 0;
    end

    always @(posedge clk) begin
        tx_phase <= is_free ? 16'd0 : tx_next[15:0];
        if (sends) {tx_left, low_bits} <= {FRAME_BITS, ~sent, 1'b1};
        else if (!is_free && tx_next[16]) {tx_left, low_bits} <= {tx_left - 4'd1, low_bits >> 1};
        if (rst) {tx_left, low_bits} <= 0;
    end
endmodule
