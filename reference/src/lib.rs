//! The reference implementation of the inbox contract.
