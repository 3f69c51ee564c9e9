/* A console for test programs, on this machine or on QEMU's MPS2 board. */

#include <stdint.h>

int main(void);

#ifdef __arm__
static void semihost(uint32_t operation, const void *argument) {
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

static void print(const char *text) {
    semihost(4, text);
}

static void fault(void) {
    semihost(0x18, (const void *)0x20023);
}

void reset(void) {
    /* Turns on the floating-point unit. */
    *(volatile uint32_t *)0xE000ED88 |= 15u << 20;
    __asm__ volatile("dsb\nisb" ::: "memory");
    main();
    semihost(0x18, (const void *)0x20026);
}

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {
    reset, fault, fault,
};
#else
#include <stdio.h>

static void print(const char *text) {
    fputs(text, stdout);
}
#endif

static void print_word(uint32_t word) {
    char text[10];
    for (int i = 0; i < 8; i++) text[i] = "0123456789abcdef"[word >> (28 - 4 * i) & 15];
    text[8] = ' ';
    text[9] = 0;
    print(text);
}
