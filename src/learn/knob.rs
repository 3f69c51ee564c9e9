pub(crate) fn knob(name: &str, default: f32) -> f32 {
    #[cfg(feature = "std")]
    if let Ok(value) = std::env::var(alloc::format!("I_{name}")) {
        return value.parse().unwrap();
    }
    default
}
