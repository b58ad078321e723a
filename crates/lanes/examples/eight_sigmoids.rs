//! Evaluates the logistic function in eight lanes at once, on every path this processor has.

use lanes::{Pack, dispatch};

fn main() {
    let x: Pack = Pack::from_fn(|lane| lane as f64 - 4.0);
    for (name, level) in lanes::paths() {
        let p = dispatch!(level, simd => x.load(simd).sigmoid().pack());
        println!("{name:>7}: {:.4?}", &p[..]);
    }
}
