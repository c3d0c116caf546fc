"""Bone and skin from volumes."""
