"""How a document gets in: accepting, enriching, writing and rebuilding."""
