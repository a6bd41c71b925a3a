"""A text's words, and the role that each plays in a phrase."""
