"""The heads of long bones."""
