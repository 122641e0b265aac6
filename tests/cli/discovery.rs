//! Finding the captures and the configuration under a path.
