"""Classifiers as a plain library, free of Django and Celery."""
