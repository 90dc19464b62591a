//! The conformance scenarios of the inbox contract.
