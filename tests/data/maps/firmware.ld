MEMORY {
  m_text (rwx) : ORIGIN = 0x08000000, LENGTH = 256K
  m_data : ORIGIN = 0x20000000, LENGTH = 64K
  CCM (rw) : ORIGIN = 0x10000000, LENGTH = 16K
  D2 (rw) : ORIGIN = 0x30000000, LENGTH = 32K
  ITCM (rx) : ORIGIN = 0, LENGTH = 16K
}
__StackTop = ORIGIN(m_data) + LENGTH(m_data);
__StackLimit = __StackTop - 0x600;
SECTIONS {
  .isr_vector : { *(.isr_vector) } > m_text
  .text : { *(.text*) *(.rodata*) } > m_text
  .itcm : { *(.itcm) } > ITCM AT > m_text
  .data : { *(.data*) } > m_data AT > m_text
  .ccmram : { *(.ccmram) } > CCM AT > m_text
  .bss : { *(.bss*) *(COMMON) } > m_data
  .noinit (NOLOAD) : { *(.noinit) } > m_data
  .rtos (NOLOAD) : { *(.rtos) } > m_data
  .heap (NOLOAD) : { . += 0x180; } > m_data
  .late (NOLOAD) : { *(.late) } > CCM
  .dma (NOLOAD) : { *(.dma_buffer) } > D2
  /DISCARD/ : { *(.eh_frame) *(.note*) *(.got*) }
}
