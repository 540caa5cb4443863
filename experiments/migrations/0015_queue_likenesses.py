from django.db import migrations


def queue_likenesses(apps, schema_editor):
    if apps.get_model("experiments", "Photo").objects.exists():
        apps.get_model("experiments", "Job").objects.create(kind="likeness", priority=2)


class Migration(migrations.Migration):
    dependencies = [("experiments", "0014_plans_and_near_copies")]

    operations = [migrations.RunPython(queue_likenesses, migrations.RunPython.noop)]
