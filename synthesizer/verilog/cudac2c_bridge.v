// Lets a host reach a system's registers and memory over a serial line. docs/boards.md has the
// protocol.
//
//   request   FLAG  operation address word  CRC  [bytes to upload  CRC]
//   reply     FLAG  status    address word  [bytes downloaded]  CRC
//
// FLAG appears nowhere else, and always begins a request, whatever the last host left unfinished.
module cudac2c_bridge #(
    parameter [15:0] STEP = 16384,  // as in cudac2c_uart
    parameter [31:0] BYTES = 4096   // of the memory
) (
    input  wire clk,
    input  wire rst,
    input  wire rx,
    output wire tx,
    output reg  resets,  // the system and its memory

    // An AXI4-Lite master, whose answers are always taken at once.
    output wire [31:0] address,
    output wire [31:0] word,
    output reg         AWVALID,
    input  wire        AWREADY,
    output reg         WVALID,
    input  wire        WREADY,
    input  wire        BVALID,
    input  wire [ 1:0] BRESP,
    output reg         ARVALID,
    input  wire        ARREADY,
    input  wire        RVALID,
    input  wire [31:0] RDATA,
    input  wire [ 1:0] RRESP,

    // `loaded` may take as many cycles to follow `at` as a byte takes on the line.
    output reg  [31:0] at,
    output reg         stores,
    output reg  [ 7:0] stored,
    output reg         loads,
    input  wire [ 7:0] loaded
);
    localparam [7:0] FLAG = 8'h7e, ESCAPE = 8'h7d, FLIPPED = 8'h20;
    localparam [7:0] GREET = 1, READ = 2, WRITE = 3, DOWNLOAD = 4, UPLOAD = 5;
    localparam [7:0] DONE = 8'h80, DAMAGED = 8'h81, REFUSED = 8'h82;
    localparam [3:0] IDLE = 0, REQUEST = 1, DECODING = 2, STORING = 3, CHECKING = 4, ON_BUS = 5;
    localparam [3:0] OPENING = 6, REPLY = 7, LOADING = 8, CLOSING = 9;
    localparam [3:0] HEADER_BYTES = 9, CRC_BYTES = 4;

    // CRC-32 without the last inversion, so that a text and then its CRC leave 0.
    function [31:0] crc_after(input [31:0] so_far, input [7:0] data);
        integer i;
        begin
            crc_after = so_far ^ {24'd0, data};
            for (i = 0; i < 8; i = i + 1) crc_after = (crc_after >> 1) ^ (crc_after[0] ? 32'hedb88320 : 32'd0);
        end
    endfunction

    wire receives, line_is_free;
    wire [7:0] received;
    reg sends, owes_escaped, is_escaped;
    reg [7:0] sent, escaped;

    cudac2c_uart #(.STEP(STEP)) uart (
        .clk(clk), .rst(rst), .rx(rx), .tx(tx),
        .receives(receives), .received(received), .is_free(line_is_free), .sends(sends), .sent(sent)
    );

    reg [3:0] state, count;
    reg [71:0] header;
    reg [31:0] crc, left;
    wire [7:0] operation = header[7:0];
    assign {word, address} = header[71:8];
    wire is_within = {1'b0, address} + {1'b0, word} <= {1'b0, BYTES};

    wire takes = receives && received != FLAG && received != ESCAPE;
    wire [7:0] taken = is_escaped ? received ^ FLIPPED : received;
    wire is_free = line_is_free && !sends && !owes_escaped;
    wire gives = is_free && (state == REPLY || (state == LOADING && left != 0) || state == CLOSING);
    wire [7:0] given = state == REPLY ? header[7:0] : state == LOADING ? loaded : crc[7:0];
    wire needs_escape = given == FLAG || given == ESCAPE;

    always @(posedge clk) begin
        if (receives) is_escaped <= received == ESCAPE;
        sends <= 1'b0;
        if (is_free && state == OPENING) {sends, sent} <= {1'b1, FLAG};
        if (gives) {sends, sent, owes_escaped, escaped} <= {1'b1, needs_escape ? ESCAPE : given, needs_escape, given ^ FLIPPED};
        if (owes_escaped && line_is_free && !sends) {sends, sent, owes_escaped} <= {1'b1, escaped, 1'b0};
        if (rst) {sends, owes_escaped, is_escaped} <= 0;
    end

    task answer(input [7:0] status);
        {header[7:0], state} <= {status, OPENING};
    endtask

    always @(posedge clk) begin
        {AWVALID, WVALID, ARVALID} <= {AWVALID, WVALID, ARVALID} & ~{AWREADY, WREADY, ARREADY} & {3{!resets}};
        {stores, stored} <= {1'b0, taken};
        if (stores || (gives && state == LOADING)) at <= at + 32'd1;
        if (gives || (takes && (state == REQUEST || state == STORING))) crc <= crc_after(crc, gives ? given : taken);

        case (state)
            REQUEST:
            if (takes) begin
                if (count > CRC_BYTES) header <= {taken, header[71:8]};
                count <= count - 4'd1;
                if (count == 1) state <= DECODING;
            end
            DECODING: begin
                {at, left, count, crc} <= {address, word, CRC_BYTES, ~32'd0};
                answer(crc == 0 ? REFUSED : DAMAGED);
                if (crc == 0)
                    case (operation)
                        GREET: {resets, header[71:40], header[7:0]} <= {1'b1, BYTES, DONE};
                        READ: {ARVALID, state} <= {1'b1, ON_BUS};
                        WRITE: {AWVALID, WVALID, state} <= {2'b11, ON_BUS};
                        DOWNLOAD: if (is_within) {loads, header[7:0]} <= {1'b1, DONE};
                        UPLOAD: if (is_within) state <= STORING;
                        default: ;
                    endcase
            end
            STORING:
            if (takes && left != 0) {stores, left} <= {1'b1, left - 32'd1};
            else if (takes) {count, state} <= {count - 4'd1, count == 1 ? CHECKING : STORING};
            CHECKING: answer(crc == 0 ? DONE : DAMAGED);
            ON_BUS: begin
                if (RVALID) header[71:40] <= RDATA;
                if (RVALID || BVALID) answer((RVALID ? RRESP : BRESP) == 2'b00 ? DONE : REFUSED);
            end
            OPENING: if (is_free) {crc, count, state} <= {~32'd0, HEADER_BYTES, REPLY};
            REPLY:
            if (gives) begin
                {header, count} <= {header >> 8, count - 4'd1};
                if (count == 1) {count, state} <= {CRC_BYTES, loads ? LOADING : CLOSING};
            end
            LOADING:
            if (left == 0) state <= CLOSING;
            else if (gives) left <= left - 32'd1;
            CLOSING: if (gives) {count, state} <= {count - 4'd1, count == 1 ? IDLE : CLOSING};
            default: {resets, loads} <= 2'b00;
        endcase

        if (receives && received == FLAG)
            {resets, loads, count, crc, state} <= {2'b00, HEADER_BYTES + CRC_BYTES, ~32'd0, REQUEST};
        if (rst) {resets, loads, stores, state} <= {3'b100, IDLE};
    end
endmodule
