"""A node for every profile of the inbox contract, sharing no code with the reference."""
