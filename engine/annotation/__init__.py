"""Landmarks found in pictures."""
