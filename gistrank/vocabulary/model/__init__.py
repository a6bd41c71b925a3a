"""The tag model: arrays learned from documents, which say what tags a document gets. It knows no store."""
