//! Renders traces of the inbox contract for people.
