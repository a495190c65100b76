//! How the property tests of every crate run.

/// Seeded and quick, and leaves no files behind.
pub fn property_config() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(2021),
        failure_persistence: None,
        ..Default::default()
    }
}
