"""What processes share on disk."""
