"""The Django admin. It changes things through the domain, so it keeps the same rules as the site's own pages."""

from django.contrib import admin

from experiments.admin import accounts, classes, photos, studies  # noqa: F401

admin.site.site_header = admin.site.site_title = "Laconic"
admin.site.index_title = "Admin"
admin.site.site_url = "/studies/"
# It would gather every related row for its page, and delete past the domain's checks.
admin.site.disable_action("delete_selected")
