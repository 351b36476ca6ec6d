// Joins the read half of a core's AXI4 master to the links, whose beats may be wider.
//
//   request   {address of a beat, beats less one, may be shared, key}
//   answer    {data, error, last, key}
module cudac2c_read_adapter #(
    parameter PORT_BITS = 32,
    parameter BITS = 32,
    parameter KEY_BITS = 1,
    parameter [KEY_BITS-1:0] KEY = 0,
    parameter [0:0] SHARES = 0
) (
    input wire clk,
    input wire rst,

    input  wire                 ARVALID,
    output wire                 ARREADY,
    input  wire [         63:0] ARADDR,
    input  wire [          7:0] ARLEN,
    output wire                 RVALID,
    input  wire                 RREADY,
    output wire [PORT_BITS-1:0] RDATA,
    output wire [          1:0] RRESP,
    output wire                 RLAST,

    output wire                                request_valid,
    input  wire                                request_ready,
    output wire [40-$clog2(BITS/8)+KEY_BITS:0] request,
    input  wire                                answer_valid,
    output wire                                takes_answer,
    input  wire [           BITS+KEY_BITS+1:0] answer
);
    localparam LANE_BITS = $clog2(BITS / 8), PART_BITS = $clog2(BITS / PORT_BITS);
    localparam IN_FLIGHT = 64, BUFFERED = 16;

    wire [7:0] length;
    wire is_own = answer_valid && answer[KEY_BITS-1:0] == KEY;
    assign request = {ARADDR[31:LANE_BITS], length, SHARES, KEY};
    assign ARREADY = request_ready;

    generate
        if (PART_BITS == 0) begin : whole
            wire unused = &{clk, rst, ARADDR[63:32], ARADDR[LANE_BITS-1:0]};
            assign length = ARLEN;
            assign request_valid = ARVALID;
            assign RVALID = is_own;
            assign {RDATA, RRESP[1], RLAST} = answer[BITS+KEY_BITS+1:KEY_BITS];
            assign RRESP[0] = 1'b0;
            assign takes_answer = is_own && RREADY;
        end else begin : parts
            wire [PART_BITS-1:0] first = ARADDR[LANE_BITS-1-:PART_BITS];
            wire [PART_BITS-1:0] burst_first;
            wire [8:0] reach = ({1'b0, ARLEN} + {{(9 - PART_BITS) {1'b0}}, first}) >> PART_BITS;
            wire [7:0] burst_length;
            wire [BITS-1:0] beat;
            wire may_ask, has_room, has_burst;
            wire unused = &{
                ARADDR[63:32], ARADDR[LANE_BITS-PART_BITS-1:0], reach[8], has_burst, answer[KEY_BITS]
            };
            reg [7:0] given;
            wire [PART_BITS-1:0] part = burst_first + given[PART_BITS-1:0];
            wire gives = RVALID && RREADY;
            assign length = reach[7:0];
            assign request_valid = ARVALID && may_ask;
            assign takes_answer = is_own && has_room;
            assign RDATA = beat[part*PORT_BITS+:PORT_BITS];
            assign RRESP[0] = 1'b0;
            assign RLAST = given == burst_length;

            always @(posedge clk)
                if (rst || (gives && RLAST)) given <= 8'd0;
                else if (gives) given <= given + 8'd1;

            cudac2c_fifo #(.WIDTH(PART_BITS + 8), .DEPTH(IN_FLIGHT)) bursts (
                .clk(clk), .rst(rst),
                .in_valid(request_ready), .in_ready(may_ask), .in_data({first, ARLEN}),
                .out_valid(has_burst), .out_ready(gives && RLAST),
                .out_data({burst_first, burst_length})
            );
            cudac2c_fifo #(.WIDTH(BITS + 1), .DEPTH(BUFFERED)) beats (
                .clk(clk), .rst(rst),
                .in_valid(is_own), .in_ready(has_room),
                .in_data(answer[BITS+KEY_BITS+1:KEY_BITS+1]),
                .out_valid(RVALID), .out_ready(gives && (RLAST || &part)), .out_data({beat, RRESP[1]})
            );
        end
    endgenerate
endmodule
