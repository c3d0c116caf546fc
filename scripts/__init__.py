"""Scripts that make the data files which Calvaria ships."""
