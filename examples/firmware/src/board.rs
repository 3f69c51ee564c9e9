//! What QEMU's MPS2 board offers. Replace it with your own board's drivers.

use cortex_m::peripheral::{SYST, syst::SystClkSource};
use cortex_m_semihosting::{debug, hio};

/// The host's standard output. It writes numbers without `core::fmt`, which is large.
pub struct Console(Option<hio::HostStream>);

impl Console {
    pub fn open() -> Self {
        Self(hio::hstdout().ok())
    }

    #[inline(never)]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    pub fn integer(&mut self, value: u32) -> &mut Self {
        self.digits(value, 1)
    }

    pub fn thousandths(&mut self, value: i32) -> &mut Self {
        let size = value.unsigned_abs();
        self.text(if value < 0 { "-" } else { "" }).integer(size / 1000);
        self.text(".").digits(size % 1000, 3)
    }

    fn digits(&mut self, value: u32, at_least: u32) -> &mut Self {
        if value >= 10 || at_least > 1 {
            self.digits(value / 10, at_least.saturating_sub(1));
        }
        self.bytes(&[b'0' + (value % 10) as u8])
    }

    #[inline(never)]
    fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        if let Some(stream) = &mut self.0 {
            // With the console gone, there is nobody to tell.
            let _ = stream.write_all(bytes);
        }
        self
    }
}

/// Counts instructions with the system timer, up to 671 million.
pub struct Stopwatch(SYST);

impl Stopwatch {
    const TICKS: u32 = (1 << 24) - 1;
    /// The timer runs at 25 MHz, and QEMU is told to take a nanosecond for each instruction.
    const INSTRUCTIONS_PER_TICK: u32 = 40;

    pub fn new() -> Self {
        // SAFETY: nothing else in this firmware uses the core's peripherals.
        let mut timer = unsafe { cortex_m::Peripherals::steal() }.SYST;
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(Self::TICKS);
        timer.enable_counter();
        Self(timer)
    }

    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> (T, u32) {
        self.0.clear_current();
        let result = work();
        let ticks = SYST::get_current().wrapping_neg() & Self::TICKS;
        (result, ticks * Self::INSTRUCTIONS_PER_TICK)
    }
}

/// The static data and the deepest stack so far, in bytes. The start-up code painted the rest.
pub fn ram_used() -> usize {
    unsafe extern "C" {
        static _ram_start: u32;
        static _ram_end: u32;
        static _stack_end: u32;
    }
    let (start, end, floor) = (&raw const _ram_start, &raw const _ram_end, &raw const _stack_end);
    let mut deepest = floor;
    // SAFETY: these words are RAM, and the paint ends below the live part of the stack.
    while unsafe { deepest.read_volatile() } == cortex_m_rt::STACK_PAINT_VALUE {
        deepest = deepest.wrapping_add(1);
    }
    (floor.addr() - start.addr()) + (end.addr() - deepest.addr())
}

pub fn exit(succeeded: bool) -> ! {
    loop {
        debug::exit(if succeeded { debug::EXIT_SUCCESS } else { debug::EXIT_FAILURE });
    }
}

/// A stack that outgrows the RAM ends here.
#[cortex_m_rt::exception(trampoline = false)]
unsafe fn HardFault() -> ! {
    exit(false)
}
