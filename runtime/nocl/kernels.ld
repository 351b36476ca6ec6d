/* The kernels of one CUDA file, for the simulator's extended mode. The runtime's allocations begin
 * where this memory ends. */
MEMORY {
  image (rwx) : ORIGIN = 0x08000400, LENGTH = 128M - 1K
}

SECTIONS {
  .text : { KEEP(*(.text.cudac2c_entry_*)) *(.text .text.*) } > image
  .rodata ALIGN(128) : { *(.rodata .rodata.* .srodata .srodata.*) } > image
  .data ALIGN(128) : { *(.sdata .sdata.* .data .data.*) } > image
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } > image
  cudac2c_image_end = .;
  /DISCARD/ : { *(.eh_frame) }
}
