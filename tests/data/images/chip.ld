MEMORY {
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 256K
    RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 128K
}
ENTRY(Reset_Handler)
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) . = ALIGN(4); } >FLASH
    .ARM.exidx : { *(.ARM.exidx*) } >FLASH
    .data : { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } >RAM AT>FLASH
    data_image = LOADADDR(.data);
    .bss : { bss_start = .; *(.bss*) *(COMMON) . = ALIGN(8); bss_end = .; } >RAM
    .noinit (NOLOAD) : { *(.noinit) . = ALIGN(8); end = .; } >RAM
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
