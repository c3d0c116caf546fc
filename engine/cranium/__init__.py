"""The head: its map, its measures and its references."""
