import django.db.models.deletion
import django.utils.timezone
import experiments.models.studies
import experiments.models.trials
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Allowance",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("used", models.PositiveIntegerField(default=0)),
                ("ends_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Cell",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.CharField(max_length=60)),
                ("reduction", models.CharField(max_length=10)),
                (
                    "role",
                    models.CharField(
                        choices=[("main", "Main"), ("practice", "Practice"), ("catch", "Catch")],
                        default="main",
                        max_length=10,
                    ),
                ),
                ("origin", models.CharField(blank=True, max_length=255)),
                ("frames", models.JSONField(null=True)),
                ("original_bytes", models.PositiveIntegerField(null=True)),
                ("taken", models.PositiveIntegerField(default=0)),
                ("lottery", models.FloatField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Challenge",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_public", models.BooleanField(default=False)),
                ("first_published_at", models.DateTimeField(blank=True, null=True)),
                ("answers_released_at", models.DateTimeField(blank=True, null=True)),
                ("answers_were_shown", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=30)),
                ("payload", models.JSONField(blank=True, default=dict)),
                (
                    "priority",
                    models.PositiveSmallIntegerField(choices=[(0, "Awaited"), (1, "Normal"), (2, "Bulk")], default=1),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("progress", models.FloatField(default=0)),
                ("error", models.TextField(blank=True)),
                ("started_at", models.DateTimeField(blank=True, null=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("basis", models.CharField(max_length=64)),
                ("as_of", models.DateTimeField()),
                ("facts", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="ClassSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("version", models.PositiveIntegerField(default=1)),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["name", "-version"],
            },
        ),
        migrations.CreateModel(
            name="Collection",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "class_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="collections",
                        to="experiments.classset",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        help_text="With no owner, every researcher may use it.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="FrozenSet",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("version", models.PositiveIntegerField()),
                ("rules", models.TextField()),
                ("terms", models.TextField()),
                ("frozen_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("images", models.JSONField()),
                ("counts", models.JSONField()),
                ("provisional", models.PositiveIntegerField()),
                ("sha256", models.CharField(blank=True, max_length=64)),
                ("zip_bytes", models.PositiveBigIntegerField(null=True)),
                (
                    "challenge",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sets", to="experiments.challenge"
                    ),
                ),
            ],
            options={
                "ordering": ["-version"],
            },
        ),
        migrations.CreateModel(
            name="ImageClass",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=60)),
                (
                    "hint",
                    models.CharField(
                        blank=True, help_text="Shown under the name, such as “not sharks”.", max_length=60
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("members", models.JSONField(blank=True, default=list, help_text="ImageNet wnids.")),
                (
                    "class_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="classes", to="experiments.classset"
                    ),
                ),
            ],
            options={
                "verbose_name": "class",
                "verbose_name_plural": "classes",
                "ordering": ["position", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("source", models.CharField(max_length=255)),
                ("label", models.CharField(blank=True, max_length=60)),
                ("per_class", models.PositiveIntegerField(blank=True, null=True)),
                ("seed", models.PositiveIntegerField(default=1)),
                ("uploads", models.JSONField(blank=True, default=list)),
                ("not_drawn", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="imports", to="experiments.collection"
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="photo_import",
                        to="experiments.job",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Observer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255)),
                ("weights_hash", models.CharField(blank=True, max_length=100)),
                ("source", models.TextField(blank=True)),
                (
                    "training",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="experiments.collection",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="MachineResult",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("minimal_setting", models.CharField(blank=True, max_length=30)),
                ("minimal_bytes", models.PositiveIntegerField(null=True)),
                ("minimal_blank_like", models.BooleanField(null=True)),
                ("confident_setting", models.CharField(blank=True, max_length=30)),
                ("confident_bytes", models.PositiveIntegerField(null=True)),
                ("confident_blank_like", models.BooleanField(null=True)),
                ("path", models.JSONField(default=list)),
                ("evaluations", models.PositiveIntegerField(default=0)),
                ("search_version", models.CharField(blank=True, max_length=30)),
                ("scores", models.JSONField()),
                ("matched_step", models.PositiveIntegerField()),
                ("matched_answer", models.CharField(blank=True, max_length=60)),
                ("matched_bytes", models.PositiveIntegerField()),
                ("last_frame_answer", models.CharField(blank=True, max_length=60)),
                (
                    "cell",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="machine_results",
                        to="experiments.cell",
                    ),
                ),
                (
                    "observer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="results", to="experiments.observer"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="observer",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="experiments.observer",
            ),
        ),
        migrations.CreateModel(
            name="CrossVerdict",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("setting", models.CharField(max_length=30)),
                ("answer", models.CharField(blank=True, max_length=60)),
                (
                    "cell",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="experiments.cell"
                    ),
                ),
                (
                    "observer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cross_verdicts",
                        to="experiments.observer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Photo",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="The file that it came from.", max_length=255)),
                ("label", models.CharField(max_length=60)),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
                ("author", models.TextField(blank=True)),
                ("licence", models.TextField(blank=True)),
                ("url", models.URLField(blank=True, max_length=1000)),
                ("changes", models.TextField(blank=True, help_text="How it differs from the credited work.")),
                ("is_retired", models.BooleanField(default=False, help_text="New studies leave it out.")),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="photos", to="experiments.collection"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="photo",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="experiments.photo",
            ),
        ),
        migrations.CreateModel(
            name="ImportLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.TextField()),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("added", "Added"),
                            ("present", "Already there"),
                            ("conflict", "Under two labels"),
                            ("unreadable", "Unreadable"),
                            ("unlabelled", "No class"),
                            ("passed_over", "Passed over"),
                        ],
                        max_length=12,
                    ),
                ),
                ("label", models.CharField(blank=True, max_length=60)),
                ("detail", models.TextField(blank=True)),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lines",
                        to="experiments.import",
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="experiments.photo",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="cell",
            name="photo",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="cells", to="experiments.photo"
            ),
        ),
        migrations.CreateModel(
            name="ReportFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("content", models.BinaryField()),
                (
                    "report",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="experiments.report",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=100)),
                ("slug", models.SlugField(unique=True)),
                ("link", models.SlugField(default=experiments.models.studies.new_link, editable=False, unique=True)),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Draft"), ("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("is_demo", models.BooleanField(default=False)),
                ("is_simulated", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("opened_at", models.DateTimeField(blank=True, null=True)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("ladder", "Ladder"), ("steered", "Steered"), ("cross_test", "Cross-test")],
                        default="ladder",
                        max_length=10,
                    ),
                ),
                ("origins", models.JSONField(blank=True, default=list)),
                ("photos_per_class", models.PositiveIntegerField(blank=True, null=True)),
                ("seed", models.PositiveIntegerField(default=1)),
                ("reductions", models.JSONField(default=experiments.models.studies.all_reductions)),
                ("trials_per_person", models.PositiveIntegerField(default=40)),
                ("judgements_wanted", models.PositiveIntegerField(blank=True, default=10, null=True)),
                ("practice_trials", models.PositiveIntegerField(default=2)),
                ("catch_trials", models.PositiveIntegerField(default=3)),
                ("ladder_steps", models.PositiveIntegerField(default=20)),
                ("display_size", models.PositiveIntegerField(default=512)),
                ("may_shrink", models.BooleanField(default=False)),
                ("feedback", models.BooleanField(default=True)),
                ("time_limit", models.PositiveIntegerField(blank=True, null=True)),
                ("bonus_per_100_points", models.DecimalField(decimal_places=3, default=0, max_digits=6)),
                ("encoder", models.CharField(blank=True, max_length=100)),
                ("consent_text", models.TextField(blank=True)),
                ("instructions_text", models.TextField(blank=True)),
                ("debrief_text", models.TextField(blank=True)),
                ("questions", models.JSONField(blank=True, default=list)),
                (
                    "platform",
                    models.CharField(
                        choices=[
                            ("link", "A plain link"),
                            ("prolific", "Prolific"),
                            ("sona", "SONA"),
                            ("connect", "CloudResearch Connect"),
                        ],
                        default="link",
                        max_length=10,
                    ),
                ),
                ("id_parameter", models.CharField(blank=True, max_length=50)),
                ("exit_completed", models.CharField(blank=True, max_length=1000)),
                ("exit_failed_checks", models.CharField(blank=True, max_length=1000)),
                ("exit_no_consent", models.CharField(blank=True, max_length=1000)),
                ("exit_screened_out", models.CharField(blank=True, max_length=1000)),
                (
                    "class_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="studies", to="experiments.classset"
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="studies", to="experiments.collection"
                    ),
                ),
                (
                    "members",
                    models.ManyToManyField(blank=True, related_name="shared_studies", to=settings.AUTH_USER_MODEL),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="owned_studies",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="cross_tests",
                        to="experiments.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ["-created_at"],
            },
        ),
        migrations.CreateModel(
            name="Session",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(default=experiments.models.trials.new_token, max_length=32, unique=True)),
                ("key", models.CharField(default=experiments.models.trials.new_token, max_length=32, unique=True)),
                ("platform_id", models.CharField(blank=True, max_length=200)),
                ("is_preview", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("playing", "Playing"),
                            ("completed", "Completed"),
                            ("failed_checks", "Failed Checks"),
                            ("no_consent", "No Consent"),
                            ("screened_out", "Screened Out"),
                        ],
                        default="playing",
                        max_length=15,
                    ),
                ),
                ("consent_version", models.CharField(blank=True, max_length=12)),
                ("answers", models.JSONField(blank=True, default=list)),
                ("main_trials_begun", models.PositiveIntegerField(default=0)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_trial_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("finished_at", models.DateTimeField(blank=True, null=True)),
                ("is_excluded", models.BooleanField(default=False)),
                ("exclusion_reason", models.CharField(blank=True, max_length=200)),
                ("withdrawn_at", models.DateTimeField(blank=True, null=True)),
                ("flags_at_withdrawal", models.JSONField(blank=True, default=list)),
                ("points_at_withdrawal", models.IntegerField(default=0)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sessions", to="experiments.study"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="report",
            name="study",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="experiments.study"
            ),
        ),
        migrations.CreateModel(
            name="Publication",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("terms", models.TextField()),
                ("is_public", models.BooleanField(default=True)),
                ("published_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="publication", to="experiments.study"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="observer",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="observers", to="experiments.study"
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="study",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="experiments.study",
            ),
        ),
        migrations.AddField(
            model_name="challenge",
            name="study",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="challenge", to="experiments.study"
            ),
        ),
        migrations.AddField(
            model_name="cell",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="cells", to="experiments.study"
            ),
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(default=experiments.models.trials.new_token, max_length=32, unique=True)),
                ("name", models.CharField(max_length=255)),
                ("authors", models.CharField(blank=True, max_length=200)),
                ("url", models.URLField(blank=True, max_length=500)),
                ("description", models.TextField(blank=True)),
                ("scores", models.JSONField()),
                (
                    "status",
                    models.CharField(
                        choices=[("waiting", "Waiting"), ("approved", "Approved"), ("declined", "Declined")],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("submitted_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "frozen_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="experiments.frozenset",
                    ),
                ),
                (
                    "observer",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="experiments.observer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("right", "Right"),
                            ("wrong", "Wrong"),
                            ("gave_up", "Gave Up"),
                            ("timed_out", "Timed Out"),
                            ("abandoned", "Abandoned"),
                        ],
                        max_length=10,
                    ),
                ),
                ("answer", models.CharField(blank=True, max_length=60)),
                ("points", models.IntegerField(default=0)),
                ("step", models.PositiveIntegerField(default=0)),
                ("setting", models.CharField(max_length=30)),
                ("bytes", models.PositiveIntegerField()),
                ("looked_ms", models.PositiveIntegerField(default=0)),
                ("away_ms", models.PositiveIntegerField(default=0)),
                ("display_size", models.PositiveIntegerField(null=True)),
                ("pixel_ratio", models.FloatField(null=True)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_action_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "cell",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT, related_name="trials", to="experiments.cell"
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="trials", to="experiments.photo"
                    ),
                ),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trials",
                        to="experiments.session",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("step", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("enhance", "Enhance"),
                            ("guess", "Guess"),
                            ("give_up", "Give Up"),
                            ("time_out", "Time Out"),
                        ],
                        max_length=10,
                    ),
                ),
                ("choice", models.CharField(blank=True, max_length=60)),
                ("setting", models.CharField(max_length=30)),
                ("bytes", models.PositiveIntegerField()),
                ("looked_ms", models.PositiveIntegerField()),
                ("away_ms", models.PositiveIntegerField()),
                ("display_size", models.PositiveIntegerField()),
                ("pixel_ratio", models.FloatField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "trial",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="actions",
                        to="experiments.trial",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("network", models.CharField(max_length=255)),
                ("answer", models.CharField(blank=True, max_length=60)),
                ("score", models.FloatField()),
                (
                    "photo",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="experiments.photo",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="classset",
            constraint=models.UniqueConstraint(fields=("name", "version"), name="one_class_set_per_version"),
        ),
        migrations.AddConstraint(
            model_name="frozenset",
            constraint=models.UniqueConstraint(fields=("challenge", "version"), name="one_set_per_version"),
        ),
        migrations.AddConstraint(
            model_name="imageclass",
            constraint=models.UniqueConstraint(fields=("class_set", "name"), name="one_class_per_name"),
        ),
        migrations.AddConstraint(
            model_name="machineresult",
            constraint=models.UniqueConstraint(fields=("observer", "cell"), name="one_result_per_cell"),
        ),
        migrations.AddConstraint(
            model_name="crossverdict",
            constraint=models.UniqueConstraint(fields=("observer", "cell", "setting"), name="one_verdict_per_image"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["collection", "label", "is_retired"], name="experiments_collect_9db9e7_idx"),
        ),
        migrations.AddConstraint(
            model_name="photo",
            constraint=models.UniqueConstraint(fields=("collection", "digest"), name="one_picture_per_collection"),
        ),
        migrations.AddIndex(
            model_name="importline",
            index=models.Index(fields=["run", "outcome"], name="experiments_run_id_85611f_idx"),
        ),
        migrations.AddConstraint(
            model_name="reportfile",
            constraint=models.UniqueConstraint(fields=("report", "name"), name="one_file_per_name"),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(fields=["study", "status", "last_trial_at"], name="experiments_study_i_aa85eb_idx"),
        ),
        migrations.AddConstraint(
            model_name="session",
            constraint=models.UniqueConstraint(
                condition=models.Q(("platform_id", ""), _negated=True),
                fields=("study", "platform_id"),
                name="one_run_per_platform_id",
            ),
        ),
        migrations.AddConstraint(
            model_name="observer",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_observer_per_name"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["status", "priority"], name="experiments_status_ef19d8_idx"),
        ),
        migrations.AddIndex(
            model_name="cell",
            index=models.Index(fields=["study", "role", "taken", "lottery"], name="next_cell"),
        ),
        migrations.AddConstraint(
            model_name="cell",
            constraint=models.UniqueConstraint(fields=("study", "photo", "reduction", "origin"), name="one_cell"),
        ),
        migrations.AddConstraint(
            model_name="submission",
            constraint=models.UniqueConstraint(fields=("frozen_set", "observer"), name="one_entry_per_observer"),
        ),
        migrations.AddIndex(
            model_name="trial",
            index=models.Index(condition=models.Q(("outcome", "")), fields=["started_at"], name="trials_under_way"),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(fields=("session", "position"), name="one_trial_per_position"),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(fields=("session", "photo"), name="a_person_meets_a_photo_once"),
        ),
        migrations.AddConstraint(
            model_name="action",
            constraint=models.UniqueConstraint(fields=("trial", "step"), name="one_action_per_frame"),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(fields=("photo", "network"), name="one_verdict_per_network"),
        ),
    ]
