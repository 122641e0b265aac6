//! Functions that are fetched by address, and extensions that a capture cannot hold.
