"""Assembles the built-in reference ``head``. See ``__main__``."""
