import django.db.models.deletion
from django.db import migrations, models


def describe_earlier_classifiers(apps, schema_editor):
    """The networks and baselines of 0.1.0 all stretched the image. What its plug-ins did is not known."""
    ours = models.Q(source__regex=r"^(timm|torchvision) \d") | models.Q(source__contains=", fitted by Laconic on ")
    observers = apps.get_model("experiments", "Observer").objects.using(schema_editor.connection.alias)
    observers.filter(ours).update(input_handling="the whole image, stretched (bilinear) to its input size")


class Migration(migrations.Migration):
    dependencies = [
        ("experiments", "0003_photo_facts"),
    ]

    operations = [
        migrations.AddField(
            model_name="observer",
            name="input_handling",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="observer",
            name="label_only",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="observer",
            name="prompts",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="observer",
            name="revision",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="study",
            name="chat_question",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="study",
            name="class_prompts",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.AddField(
            model_name="study",
            name="machines_see_square",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="study",
            name="prompt_template",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.CreateModel(
            name="ChatReply",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("request", models.CharField(db_index=True, max_length=64)),
                ("reply", models.TextField(blank=True)),
                (
                    "observer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="replies",
                        to="experiments.observer",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("observer", "request"), name="one_reply_per_request")],
            },
        ),
        migrations.RunPython(describe_earlier_classifiers, migrations.RunPython.noop),
    ]
