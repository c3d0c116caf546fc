"""What a tab asks of the server: its records and drafts, and the work that it orders for them."""
