//! Drives a persistent shell in tmux.
