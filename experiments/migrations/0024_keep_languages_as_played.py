"""Until now the site had one language, which worked only with a translation of its own. Classes had one name."""

from django.db import migrations

from experiments.models import languages

DEFAULT_HINTS = {
    "cat": "domestic",
    "fish": "not sharks",
    "insect": "not spiders",
    "dog": "domestic",
    "monkey": "not apes",
}


def keep_languages(apps, schema_editor):
    language = languages.site_language()
    played_in = language if languages.site_has_translated(language) else languages.ENGLISH
    apps.get_model("experiments", "Study").objects.update(language=played_in)


def translate_default_classes(apps, schema_editor):
    """Not into a language in which an opened study has been showing the English names."""
    for class_set in apps.get_model("experiments", "ClassSet").objects.filter(name="Twenty classes", owner=None):
        played = class_set.studies.exclude(opened_at=None).values_list("language", flat=True)
        in_use = {*played, *map(languages.parent_of, played)}
        for each in class_set.classes.filter(name__in=languages.default_classes()):
            if each.hint == DEFAULT_HINTS.get(each.name, ""):
                shipped = languages.default_classes()[each.name]
                each.translations = {language: texts for language, texts in shipped.items() if language not in in_use}
                each.save(update_fields=["translations"])


class Migration(migrations.Migration):
    dependencies = [("experiments", "0023_languages")]

    operations = [
        migrations.RunPython(keep_languages, migrations.RunPython.noop),
        migrations.RunPython(translate_default_classes, migrations.RunPython.noop),
    ]
