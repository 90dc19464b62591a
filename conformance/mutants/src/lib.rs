//! Faulty nodes that must be caught, and lawful ones that must pass.
