from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver


class ApiToken(models.Model):
    """Lets a script act as its user. Only a hash of the secret is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="one_token_of_a_name")]

    def __str__(self) -> str:
        return self.name


@receiver(post_save, sender=settings.AUTH_USER_MODEL)
def revoke_with_the_logins(instance: Any, created: bool, **_: Any) -> None:
    """A new password or a deactivation is how an intruder is shut out, and an intruder may have made a token."""
    # Django holds a new password in _password until it is saved. Rehashing the old one at a login leaves that empty.
    if not created and (not instance.is_active or instance._password is not None):
        instance.api_tokens.all().delete()
