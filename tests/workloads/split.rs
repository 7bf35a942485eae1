// Usage: split ROUNDS
// Truth, as shares of CPU time: main > half 50 %, main > Outer::run 30 %, main > ping 20 %.

#[inline(always)]
fn burn(units: u64) {
    let mut x: u64 = 1;
    for _ in 0..units * 250_000 {
        x = x.wrapping_mul(6364136223846793005).wrapping_add(1);
        unsafe { std::arch::asm!("/* {0} */", inout(reg) x) };
    }
}

#[inline(never)]
fn half(scale: u64) {
    burn(5 * scale);
}

trait Work {
    fn run(&self, scale: u64);
}

struct Outer<T>(T);

impl Work for Outer<[u8; 3]> {
    #[inline(never)]
    fn run(&self, scale: u64) {
        burn(self.0.len() as u64 * scale);
    }
}

#[inline(never)]
fn ping(scale: u64) {
    burn(2 * scale);
}

fn main() {
    let rounds: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    for round in 0..rounds {
        let scale = 1 + round % 3;
        half(scale);
        Outer([0; 3]).run(scale);
        ping(scale);
    }
}
