import os
import subprocess
import sys


def test_two_commands_that_start_together_on_a_new_database_both_work(tmp_path):
    environment = os.environ | {"LACONIC_DATA_DIR": str(tmp_path), "DJANGO_SETTINGS_MODULE": "laconic.settings"}
    commands = [[sys.executable, "-m", "laconic", "user", name] for name in ("ada", "bea")]
    started = [subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in started] == [0, 0]
