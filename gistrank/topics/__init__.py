"""The phrase-by-document matrix, its graph and its topics."""
