// A direct-mapped cache between a core and a cudac2c_reader. It gives an item a cycle on hits.
//
// It does not block on a miss. The tags run ahead of the data: a miss asks for its line and claims
// the tag at once. Lines are filled in the same order, each as soon as the last item that used
// the old one has gone, so each item finds the line that its tag promised.
module cudac2c_cache #(
    parameter BUS_BITS = 32,
    parameter ITEM_BITS = 32,
    parameter LINES = 8,  // a power of two
    parameter LINE_BEATS = 16,  // likewise
    parameter QUEUE = 2
) (
    input wire clk,
    input wire rst,
    input wire flush,  // takes a cycle for each line; needed before the first request

    input  wire                 request_valid,
    output wire                 request_ready,
    input  wire [         63:0] request_address,
    input  wire [         31:0] request_count,
    input  wire [          2:0] request_size,
    output wire                 data_valid,
    input  wire                 data_ready,
    output wire [ITEM_BITS-1:0] data,

    output wire                line_valid,
    input  wire                line_ready,
    output wire [        63:0] line_address,
    output wire [        31:0] line_count,
    output wire [         2:0] line_size,
    input  wire                line_data_valid,
    output wire                line_data_ready,
    input  wire [BUS_BITS-1:0] line_data
);
    localparam integer LANE_BITS = $clog2(BUS_BITS / 8);
    localparam LINE_BITS = LANE_BITS + $clog2(LINE_BEATS), CACHE_BITS = LINE_BITS + $clog2(LINES);
    localparam WORDS = LINES * LINE_BEATS;
    localparam INDEX_BITS = LINES > 1 ? $clog2(LINES) : 1;
    localparam WORD_BITS = WORDS > 1 ? $clog2(WORDS) : 1;
    localparam integer LAST_LINE = LINES - 1, LAST_BEAT = LINE_BEATS - 1, LAST_WORD = WORDS - 1;
    // The items that can wait behind a miss.
    localparam WAITING = 64;
    // Items are numbered round a circle that is longer than all those in flight.
    localparam TURN_BITS = 8;

    wire queued_valid, queued_ready;
    wire [63:0] queued_address;
    wire [31:0] queued_count;
    wire [2:0] queued_size;

    cudac2c_fifo #(.WIDTH(64 + 32 + 3), .DEPTH(QUEUE)) requests (
        .clk(clk), .rst(rst),
        .in_valid(request_valid), .in_ready(request_ready),
        .in_data({request_address, request_count, request_size}),
        .out_valid(queued_valid), .out_ready(queued_ready),
        .out_data({queued_address, queued_count, queued_size})
    );

    // The tags' pipeline: take an item's address, swap its tag for the line's old one, register
    // that, and compare them.
    reg walking, swapped, held, compared, is_miss, flushing;
    reg [63:0] address, swapped_address, held_address, compared_address;
    reg [31:0] left;
    reg [2:0] size;
    reg [INDEX_BITS-1:0] flushed;
    reg [64:CACHE_BITS] tags[0:LINES-1], old_tag, held_tag;  // the top bit marks a line in use
    reg [TURN_BITS-1:0] uses[0:LINES-1], old_use, held_use, compared_use;  // its last item
    reg [TURN_BITS-1:0] taken, passed, served;  // items so far: swapped, compared and read

    wire waiting_ready, misses_ready;
    wire advances = waiting_ready && misses_ready && line_ready && !flushing;
    wire [INDEX_BITS-1:0] index =
        flushing ? flushed : address[LINE_BITS+:INDEX_BITS] & LAST_LINE[INDEX_BITS-1:0];
    assign queued_ready = advances && (!walking || left == 32'd1);

    always @(posedge clk)
        if (flushing || (advances && walking)) begin
            old_tag <= tags[index];
            tags[index] <= {!flushing, address[63:CACHE_BITS]};
            old_use <= uses[index];
            uses[index] <= taken;
        end

    always @(posedge clk) begin
        if (queued_ready) begin
            walking <= queued_valid;
            {address, left, size} <= {queued_address, queued_count, queued_size};
        end else if (advances) begin
            address <= address + {56'd0, 8'd1 << size};
            left <= left - 1'b1;
        end
        if (advances) begin
            {swapped, swapped_address} <= {walking, address};
            {held, held_address, held_tag} <= {swapped, swapped_address, old_tag};
            {compared, compared_address} <= {held, held_address};
            {held_use, compared_use} <= {old_use, held_use};
            if (walking) taken <= taken + 1'b1;
            if (compared) passed <= passed + 1'b1;
            is_miss <= !held_tag[64] || held_tag[63:CACHE_BITS] != held_address[63:CACHE_BITS];
        end
        flushed  <= flushing ? flushed + 1'b1 : {INDEX_BITS{1'b0}};
        flushing <= flush || (flushing && flushed != LAST_LINE[INDEX_BITS-1:0]);
        if (rst) begin
            {walking, swapped, held, compared, flushing} <= 5'd0;
            {taken, passed} <= {2 * TURN_BITS{1'b0}};
        end
    end

    assign line_valid = advances && compared && is_miss;
    assign line_address = {compared_address[63:LINE_BITS], {LINE_BITS{1'b0}}};
    assign line_count = LINE_BEATS;
    assign line_size = LANE_BITS[2:0];

    wire next_valid, next_is_miss, reads;
    wire [WORD_BITS-1:0] next_word;
    wire [LANE_BITS-1:0] next_lane;
    wire [WORD_BITS-1:0] compared_word =
        compared_address[LANE_BITS+:WORD_BITS] & LAST_WORD[WORD_BITS-1:0];

    cudac2c_fifo #(.WIDTH(1 + WORD_BITS + LANE_BITS), .DEPTH(WAITING)) waiting (
        .clk(clk), .rst(rst),
        .in_valid(advances && compared), .in_ready(waiting_ready),
        .in_data({is_miss, compared_word, compared_address[LANE_BITS-1:0]}),
        .out_valid(next_valid), .out_ready(reads), .out_data({next_is_miss, next_word, next_lane})
    );

    wire miss_valid, ends_fill;
    wire [WORD_BITS-1:0] miss_word;
    wire [TURN_BITS-1:0] miss_turn, evicted_turn;

    cudac2c_fifo #(.WIDTH(WORD_BITS + 2 * TURN_BITS), .DEPTH(WAITING)) misses (
        .clk(clk), .rst(rst),
        .in_valid(line_valid), .in_ready(misses_ready),
        .in_data({compared_word, passed, compared_use}),
        .out_valid(miss_valid), .out_ready(ends_fill),
        .out_data({miss_word, miss_turn, evicted_turn})
    );

    // The data's pipeline: wait for the fill if the item missed, read its word, register that, unpack.
    (* no_rw_check *) reg [BUS_BITS-1:0] words[0:WORDS-1];
    reg [BUS_BITS-1:0] fetched, shown;
    reg [LANE_BITS-1:0] fetched_lane, shown_lane;
    reg [WORD_BITS-1:0] beat;
    reg [TURN_BITS-1:0] filled;  // lines whose misses are still waiting
    reg fetched_valid, shown_valid;

    wire unpack_ready;
    wire is_last_beat = beat == LAST_BEAT[WORD_BITS-1:0];
    wire fills = line_data_valid && line_data_ready;
    // An old number that has come round again only makes a fill wait for an earlier item.
    wire [TURN_BITS-1:0] to_evicted = evicted_turn - served, to_miss = miss_turn - served;
    assign line_data_ready = miss_valid && to_evicted >= to_miss;
    assign ends_fill = fills && is_last_beat;
    assign reads = next_valid && (!next_is_miss || |filled) && unpack_ready;

    always @(posedge clk) begin
        if (fills) words[miss_word&~LAST_BEAT[WORD_BITS-1:0]|beat] <= line_data;
        if (reads) fetched <= words[next_word];
    end

    always @(posedge clk) begin
        if (fills) beat <= is_last_beat ? {WORD_BITS{1'b0}} : beat + 1'b1;
        if (ends_fill != (reads && next_is_miss)) filled <= ends_fill ? filled + 1'b1 : filled - 1'b1;
        if (reads) served <= served + 1'b1;
        if (unpack_ready) begin
            {fetched_valid, fetched_lane} <= {reads, next_lane};
            {shown_valid, shown_lane, shown} <= {fetched_valid, fetched_lane, fetched};
        end
        if (rst) begin
            beat <= {WORD_BITS{1'b0}};
            {filled, served} <= {2 * TURN_BITS{1'b0}};
            {fetched_valid, shown_valid} <= 2'd0;
        end
    end

    cudac2c_unpack #(.BUS_BITS(BUS_BITS), .ITEM_BITS(ITEM_BITS)) unpack (
        .clk(clk), .rst(rst),
        .in_valid(shown_valid), .in_ready(unpack_ready), .beat(shown), .lane(shown_lane),
        .out_valid(data_valid), .out_ready(data_ready), .out_data(data)
    );
endmodule
