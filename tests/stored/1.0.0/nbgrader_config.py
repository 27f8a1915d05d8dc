from pathlib import Path

c = get_config()  # noqa: F821
here = Path(__file__).resolve().parent

c.CourseDirectory.root = str(here)
c.CourseDirectory.course_id = "sqcourse"

# On JupyterHub, set this to the exchange that your students' servers share.
c.Exchange.root = str(here / "exchange")

# `nbgrader autograde` and the formgrader's button grade with the engine named in course.toml.
c.Autograde.exporter_class = "sqcourse.grading.exporter.GradingExporter"

# `nbgrader export` quotes its fields, applies the late policy and leaves ungraded work blank.
c.ExportApp.plugin_class = "sqcourse.intake.nbgrader_export.ExportPlugin"
