from django.db import migrations, models

import experiments.models.languages


class Migration(migrations.Migration):
    dependencies = [("experiments", "0022_questions_and_real_size")]

    operations = [
        migrations.AddField(
            model_name="imageclass",
            name="translations",
            field=models.JSONField(blank=True, db_default={}, default=dict),
        ),
        migrations.AddField(
            model_name="study",
            name="language",
            field=models.CharField(
                db_default="en-gb", default=experiments.models.languages.site_language, max_length=20
            ),
        ),
    ]
