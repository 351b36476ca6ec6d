/* SIMTight's memory map, for a NoCL program. */
ENTRY(_start)

MEMORY {
  instruction_memory (rx) : ORIGIN = 0x08000400, LENGTH = 31K
  globals (rw) : ORIGIN = 0x08008000, LENGTH = 1M
}

SECTIONS {
  .text : { KEEP(*(.text.start)) *(.text .text.*) } > instruction_memory
  .data : {
    __init_array_start = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
    __init_array_end = .;
    *(.rodata .rodata.* .srodata .srodata.* .sdata .sdata.* .data .data.*)
  } > globals
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } > globals
  /DISCARD/ : { *(.eh_frame) }
}
