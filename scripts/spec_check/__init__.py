"""The parts of check_specs.py: one module for each source of flags, and the comparison."""
