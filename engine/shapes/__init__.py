"""Statistical models of shape and of its growth."""
