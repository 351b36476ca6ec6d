// A direct-mapped cache in front of a read port, so that a beat that several cores want goes off
// chip once. It looks up a beat on each cycle, and asks for each run of misses as one burst.
//
// A miss takes its line at once, and beats are answered in order. So a hit on a line that is still
// on its way finds it filled, and nothing ever waits for a miss but its own answer.
//
// Only reads of what the launch does not write may be shared, so writes pass it by. `forget` starts
// a new epoch, in which no line of an earlier one is a hit.
module cudac2c_sharing #(
    parameter BITS = 32,
    parameter KEY_BITS = 1,
    parameter LINES = 16  // a power of two
) (
    input wire clk,
    input wire rst,
    input wire forget,

    input  wire                                request_valid,
    output wire                                takes_request,
    input  wire [40-$clog2(BITS/8)+KEY_BITS:0] request,
    output reg                                 answer_valid,
    input  wire                                answer_ready,
    output wire [           BITS+KEY_BITS+1:0] answer,

    // The same, with a key of one bit.
    output wire                       miss_valid,
    input  wire                       miss_ready,
    output wire [41-$clog2(BITS/8):0] miss,
    input  wire                       fill_valid,
    output wire                       takes_fill,
    input  wire [           BITS+2:0] fill
);
    localparam BEAT_BITS = 32 - $clog2(BITS / 8), LINE_BITS = $clog2(LINES);
    localparam EPOCH_BITS = 8, TAG_BITS = EPOCH_BITS + BEAT_BITS - LINE_BITS;
    // A run that is still open has been asked of nobody, so it must not fill `pending`.
    localparam IN_FLIGHT = 512, RUN_BITS = 6;

    // The tags outlast a reset, so the epoch does too. They are wiped before it comes round again.
    reg [TAG_BITS-1:0] tags[0:LINES-1];
    reg [EPOCH_BITS-1:0] epoch = 1;
    reg [LINE_BITS-1:0] wiped = 0;
    wire is_wiping = epoch == 0;
    integer i;
    initial for (i = 0; i < LINES; i = i + 1) tags[i] = 0;

    always @(posedge clk) begin
        if (is_wiping ? &wiped : forget) epoch <= epoch + 1'b1;
        if (is_wiping) wiped <= wiped + 1'b1;
    end

    // Walks a request's beats. Upper bits mix into the line, so that rows a power of two apart differ.
    reg is_walking, may_share;
    reg [BEAT_BITS-1:0] beat;
    reg [7:0] left;
    reg [KEY_BITS-1:0] key;
    wire advances;
    wire steps = is_walking && advances && !is_wiping;
    wire [BEAT_BITS-1:0] mixed = beat ^ beat >> LINE_BITS;
    wire [LINE_BITS-1:0] line = mixed[LINE_BITS-1:0];
    assign takes_request = request_valid && (!is_walking || (steps && left == 0));

    always @(posedge clk) begin
        if (takes_request) {beat, left, may_share, key} <= request;
        else if (steps) {beat, left} <= {beat + 1'b1, left - 1'b1};
        is_walking <= !rst && (takes_request || (is_walking && !(steps && left == 0)));
    end

    // Compares its tag, which the beat before may just have replaced.
    reg is_asked, asked_shares, asked_is_last, is_replaced;
    reg [BEAT_BITS-1:0] asked;
    reg [LINE_BITS-1:0] asked_line;
    reg [KEY_BITS-1:0] asked_key;
    reg [TAG_BITS-1:0] stored_tag, replacement;
    wire [TAG_BITS-1:0] tag = {epoch, asked[BEAT_BITS-1:LINE_BITS]};
    wire hits = asked_shares && tag == (is_replaced ? replacement : stored_tag);
    wire may_wait, may_miss;
    wire passes = is_asked && advances, allocates = passes && asked_shares && !hits;
    assign advances = !is_asked || (may_wait && may_miss);

    always @(posedge clk) begin
        if (advances) begin
            {asked, asked_line, asked_shares, asked_key} <= {beat, line, may_share, key};
            asked_is_last <= left == 0;
            stored_tag <= tags[line];
            is_replaced <= allocates && line == asked_line;
            replacement <= tag;
        end
        if (allocates || is_wiping) tags[is_wiping ? wiped : asked_line] <= tag;
        is_asked <= !rst && (advances ? steps : is_asked);
    end

    // Gathers misses into runs.
    reg [RUN_BITS-1:0] missed;  // before this beat, in the run that is open
    wire ends_run = hits ? missed != 0 : asked_is_last || &asked[RUN_BITS-1:0];
    wire [RUN_BITS-1:0] run_start = asked[RUN_BITS-1:0] - missed;
    wire [RUN_BITS-1:0] run_length = hits ? missed - 1'b1 : missed;

    always @(posedge clk)
        if (rst || (passes && ends_run)) missed <= {RUN_BITS{1'b0}};
        else if (passes && !hits) missed <= missed + 1'b1;

    cudac2c_fifo #(.WIDTH(BEAT_BITS + 10), .DEPTH(4)) misses (
        .clk(clk), .rst(rst),
        .in_valid(passes && ends_run), .in_ready(may_miss),
        .in_data({asked[BEAT_BITS-1:RUN_BITS], run_start, {(8 - RUN_BITS) {1'b0}}, run_length, 2'b00}),
        .out_valid(miss_valid), .out_ready(miss_ready), .out_data(miss)
    );

    // Answers each beat from its line, or from the memory.
    wire is_due, due_hits, due_shares, due_is_last;
    wire [LINE_BITS-1:0] due_line;
    wire [KEY_BITS-1:0] due_key;
    wire answers = is_due && (due_hits || fill_valid) && (!answer_valid || answer_ready);
    wire unused = &{mixed[BEAT_BITS-1:LINE_BITS], fill[1:0]};
    assign takes_fill = answers && !due_hits;

    cudac2c_fifo #(.WIDTH(LINE_BITS + KEY_BITS + 3), .DEPTH(IN_FLIGHT)) pending (
        .clk(clk), .rst(rst),
        .in_valid(passes), .in_ready(may_wait),
        .in_data({asked_line, hits, asked_shares, asked_is_last, asked_key}),
        .out_valid(is_due), .out_ready(answers),
        .out_data({due_line, due_hits, due_shares, due_is_last, due_key})
    );

    // A line keeps its error with its data.
    (* no_rw_check *) reg [BITS:0] lines[0:LINES-1];
    reg [BITS:0] cached, fetched;
    reg [KEY_BITS:0] header;
    reg has_hit;
    assign answer = {has_hit ? cached : fetched, header};

    always @(posedge clk) begin
        if (takes_fill && due_shares) lines[due_line] <= fill[BITS+2:2];
        if (answers) begin
            cached <= lines[due_line];
            {fetched, header, has_hit} <= {fill[BITS+2:2], due_is_last, due_key, due_hits};
        end
        answer_valid <= !rst && (answers || (answer_valid && !answer_ready));
    end
endmodule
