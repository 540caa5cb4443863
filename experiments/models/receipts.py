from django.db import models


class Receipt(models.Model):
    """Notes that a form was sent, and what came of it. The key is a keyed hash, so nothing that was typed is here."""

    key = models.CharField(max_length=64, primary_key=True)
    sent_at = models.DateTimeField(auto_now_add=True, db_index=True)
    location = models.TextField(blank=True)  # where it led; blank while it is being handled
    messages = models.JSONField(default=list)  # [[level, text], …]

    def __str__(self) -> str:
        return f"A form sent at {self.sent_at}"
