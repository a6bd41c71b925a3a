"""Accepting writes, applying them to a store, and rebuilding an index."""
