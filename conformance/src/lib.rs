//! Judges any implementation of the inbox contract.
