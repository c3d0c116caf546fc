"""Statistics that know nothing of anatomy."""
