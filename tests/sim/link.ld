/* SIMTight's memory map, for test programs that use no library. */
SECTIONS {
    .text 0x08000400 : { *(.text.start) *(.text*) }
    .data MAX(., 0x08008000) : { *(.rodata* .srodata* .data* .sdata* .sbss* .bss*) }
}
