// Lists built with the device's malloc in one launch, changed in the next and freed in the last.
#include <stdio.h>
#include <stdlib.h>

struct Node {
    Node *next;
    int value;
};

__global__ void build(Node **heads) {
    Node *head = NULL;
    for (int i = 0; i < 3; i++) {
        Node *node = (Node *)malloc(sizeof(Node));
        *node = {head, i + (int)threadIdx.x};
        head = node;
    }
    free(malloc(100));
    heads[threadIdx.x] = head;
}

__global__ void scale(Node **heads) {
    for (Node *node = heads[threadIdx.x]; node; node = node->next)
        node->value *= 2;
}

__global__ void drain(Node **heads, int *total) {
    for (Node *node = heads[threadIdx.x], *next; node; node = next) {
        next = node->next;
        atomicAdd(total, node->value);
        node->value = 0;
        free(node);
    }
}

int main(void) {
    Node **heads;
    int *total, sum;
    cudaMalloc(&heads, 8 * sizeof *heads);
    cudaMalloc(&total, sizeof *total);
    cudaMemset(total, 0, sizeof *total);
    for (int round = 0; round < 2; round++) {
        build<<<1, 8>>>(heads);
        scale<<<1, 8>>>(heads);
        drain<<<1, 8>>>(heads, total);
    }
    cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);
    return sum != 2 * 2 * (8 * 3 + 3 * 28);
}
