import os

from django.core.wsgi import get_wsgi_application

from experiments.checks import refuse_unsafe_settings
from laconic.site.lanes import Lanes

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "laconic.settings")
application = Lanes(get_wsgi_application())
refuse_unsafe_settings()
