"""Queued ingest: the Celery app, its tasks and the ledger."""
