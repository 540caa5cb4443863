from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode


def ensure_user(name: str, admin: bool) -> User:
    """The account of this name. A new one has no password until its link is followed. An admin is made active again."""
    user = User.objects.filter(username=name).first() or User.objects.create_user(name)
    if admin:
        user.is_staff = user.is_superuser = user.is_active = True
        user.save()
    return user


def password_path(user: User) -> str:
    """A link that sets the user's password. It works once, and for three days."""
    return reverse(
        "set_password", args=[urlsafe_base64_encode(b"%d" % user.pk), default_token_generator.make_token(user)]
    )
