"""Skin from skull."""
