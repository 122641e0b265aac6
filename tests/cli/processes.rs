//! Ranks, late children, signals, and processes that cannot reach the launcher.
