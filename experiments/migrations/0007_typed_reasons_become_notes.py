from django.db import migrations

FLAGS = {
    "Failed catch trials": "failed_catch_trials",
    "Chance accuracy": "chance_accuracy",
    "Guessing at the void": "void_guesses",
    "Inhuman speed": "inhuman_speed",
    "Long absence from the tab": "long_absence",
}


def keep_typed_reasons_as_notes(apps, schema_editor):
    """A typed reason may name somebody. The form used to offer a session's flags, so those are recognised."""
    typed = apps.get_model("experiments", "Session").objects.exclude(exclusion_reason="")
    apps.get_model("experiments", "Report").objects.filter(study__in=typed.values("study")).delete()  # they quote them
    for session in list(typed):
        session.exclusion_note = session.exclusion_reason
        session.exclusion_reason = FLAGS.get(session.exclusion_note.partition(":")[0], "other")
        session.save(update_fields=["exclusion_reason", "exclusion_note"])


class Migration(migrations.Migration):
    dependencies = [("experiments", "0006_bonuses_and_reasons")]
    operations = [migrations.RunPython(keep_typed_reasons_as_notes)]
