from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0015_queue_likenesses"),
    ]

    operations = [
        migrations.AddField(
            model_name="observer",
            name="devices",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="observer",
            name="training_digest",
            field=models.CharField(blank=True, max_length=64),
        ),
    ]
