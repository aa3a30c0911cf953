//! Turns a stream of bytes into what a model reads.
