"""The parts of the pytest fixture."""
