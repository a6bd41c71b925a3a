"""Models that turn text into vectors and attention, behind one protocol."""
