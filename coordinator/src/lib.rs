//! The scheduler and the result store.
