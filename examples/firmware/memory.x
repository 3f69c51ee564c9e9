/* Put your part's addresses and sizes here. QEMU's board has more RAM than this. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 2M
  RAM : ORIGIN = 0x20000000, LENGTH = 20K
}
