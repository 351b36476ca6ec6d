// targets: simt cpu reference
// The 32-bit core reads and writes pointers, longs and chars where a 64-bit host keeps them.
#include <stdio.h>
#include <string.h>

struct Node {
    char sign;
    Node *next;
    long weight;
    const char *names[2];
};

__device__ Node *last;

__device__ void step(Node **cursor) {
    *cursor = (*cursor)->next;
}

__global__ void reverse(Node *head, Node **by_rank, long *total, Node extra) {
    Node *previous = NULL;
    long sum = extra.weight + extra.names[1][0];
    for (Node *node = head; node;) {
        Node *current = node;
        step(&node);
        current->next = previous;
        previous = *by_rank++ = current;
        sum += current->sign * current->weight + current->names[0][1];
    }
    last = previous;
    total[0] = sum;
    total[1] = (long)head;
    total[2] = sizeof(Node);
}

int main() {
    Node *nodes, **by_rank, *seen;
    long *total;
    char *text;
    cudaMallocManaged(&nodes, 3 * sizeof(Node));
    cudaMallocManaged(&by_rank, 3 * sizeof(Node *));
    cudaMallocManaged(&total, 3 * sizeof(long));
    cudaMallocManaged(&text, 4);
    strcpy(text, "abc");
    for (int i = 0; i < 3; i++)
        nodes[i] = {(char)-i, i < 2 ? &nodes[i + 1] : NULL, 1L << 40, {text, text + 2}};
    reverse<<<1, 1>>>(nodes, by_rank, total, nodes[0]);
    cudaMemcpyFromSymbol(&seen, last, sizeof seen);
    bool right = total[0] == -(2L << 40) + 3 * 'b' + 'c' && total[1] == (long)nodes &&
                 total[2] == sizeof(Node) && seen == &nodes[2];
    for (int i = 0; i < 3; i++)
        right &= by_rank[i] == &nodes[i] && nodes[i].next == (i ? &nodes[i - 1] : NULL);
    puts(right ? "PASSED" : "FAILED");
    return !right;
}
