"""Surfaces, frames, alignment, sections, rays and distances."""
