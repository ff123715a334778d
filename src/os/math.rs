//! Functions of the system's math library that Rust's lacks or rounds differently. CPython calls the same ones.

// SAFETY: each takes any double, returns one, and touches no memory but `errno`.
unsafe extern "C" {
    pub safe fn acosh(x: f64) -> f64;
    pub safe fn asinh(x: f64) -> f64;
    pub safe fn atanh(x: f64) -> f64;
    pub safe fn erf(x: f64) -> f64;
    pub safe fn erfc(x: f64) -> f64;
}
