from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0024_keep_languages_as_played"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="is_cut_off",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
    ]
