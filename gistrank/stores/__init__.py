"""Where an index lives: SQLite or OpenSearch, behind one protocol."""
