/* What the program `board`, which `cudac2c system --board` writes, takes from the runtime. */
#ifndef CUDAC2C_BOARD_H
#define CUDAC2C_BOARD_H

#include "rtl.h"

/* Prints the path of a pseudo-terminal, and serves it until a signal ends the program. The model's
 * first input is its line's receiver, and its first output the transmitter. */
int cudac2c_simulate_board(const Cudac2cModel *model, double bit_cycles);

#endif
