/* Prints the instructions and the stack that CALL takes on the rows of "case.h". */

#include "board.h"
#include "case.h"

#define SYSTICK ((volatile uint32_t *)0xE000E010)
#define PAINT 0xC0FFEE11u
#define PAINTED_WORDS 16384

volatile int32_t answer;

__attribute__((noipa)) static int32_t call(const INPUT *row, uint32_t count) {
    (void)row, (void)count;
    return CALL;
}

int main(void) {
    volatile uint32_t *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (int i = 1; i <= PAINTED_WORDS; i++) top[-i] = PAINT;
    SYSTICK[1] = 0xFFFFFF, SYSTICK[2] = 0, SYSTICK[0] = 5;
    for (uint32_t row = 0; row < ROWS; row++) answer = call(rows + row * WIDTH, row);
    uint32_t ticks = -SYSTICK[2] & 0xFFFFFF, deepest = PAINTED_WORDS;
    while (deepest > 0 && *(top - deepest) == PAINT) deepest--;
    /* The timer runs at 25 MHz, and QEMU takes a nanosecond for each instruction. */
    print_word(ticks * 40);
    print_word(4 * deepest);
    return 0;
}
